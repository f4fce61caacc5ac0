"""Give records their kind of site. It stays null until a site is read again or reclassified."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0013", "0012"


def upgrade() -> None:
    op.add_column("records", sa.Column("site_kind", sa.Text))
