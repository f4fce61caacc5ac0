"""Give each reviewer a role. Existing ones get the role that may do just what they could."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.add_column("reviewers", sa.Column("role", sa.Text, nullable=False, server_default="reviewer"))
