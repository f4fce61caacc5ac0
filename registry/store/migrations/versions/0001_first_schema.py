"""The first schema."""

from alembic import op

from registry.store.tables import all_tables, metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    metadata.create_all(op.get_bind(), all_tables())
