"""Note each audit's taxonomy, and the names not reached that its weights allow for."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0003", "0002"


def upgrade() -> None:
    op.add_column("audits", sa.Column("taxonomy", sa.Text, nullable=False, server_default="agrifood"))
    op.add_column("audits", sa.Column("not_reached", sa.Integer))
    op.add_column("audits", sa.Column("unsampled", sa.Float))
