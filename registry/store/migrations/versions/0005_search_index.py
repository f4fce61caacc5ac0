"""The full-text index. It starts empty: `tld-census index` fills it for the sites that are already stored."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision, down_revision = "0005", "0004"


def upgrade() -> None:
    name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "search_entries",
        sa.Column("id", serial, primary_key=True),
        sa.Column("domain", name, sa.ForeignKey("sites.domain", ondelete="CASCADE"), nullable=False, unique=True),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.Column("document", sa.Text().with_variant(TSVECTOR(), "postgresql")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_search_entries_version", "search_entries", ["version"])
    op.create_table(
        "search_removed",
        sa.Column("id", serial, primary_key=True, autoincrement=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE INDEX ix_search_entries_document ON search_entries USING gin (document)")
        return
    op.execute("CREATE VIRTUAL TABLE search_index USING fts5(head, body, content='', tokenize=ascii)")
    op.execute(
        "CREATE TRIGGER site_deleted AFTER DELETE ON sites"
        " BEGIN DELETE FROM search_entries WHERE domain = old.domain; END"
    )
    op.execute(
        "CREATE TRIGGER search_entry_deleted AFTER DELETE ON search_entries"
        " BEGIN INSERT INTO search_removed VALUES (old.id, old.packed); END"
    )
