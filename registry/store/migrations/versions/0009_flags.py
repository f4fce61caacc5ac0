"""Give records their flags, and say whether a site has a login form. Both stay null until a site is read again."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0009", "0008"


def upgrade() -> None:
    op.add_column("records", sa.Column("login_form", sa.Boolean))
    op.add_column("records", sa.Column("flags", sa.Text))
