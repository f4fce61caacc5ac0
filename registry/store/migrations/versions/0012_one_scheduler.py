"""The scheduler keeps its workers and their deliveries in memory. These tables were empty between nights."""

from alembic import op

revision, down_revision = "0012", "0011"


def upgrade() -> None:
    op.drop_table("shift_members")
    op.drop_table("shifts")
    op.drop_column("work", "deliveries")
