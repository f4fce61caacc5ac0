"""The full-text index of the stored sites: FTS5 in SQLite, and a tsvector with a GIN index in PostgreSQL."""

from sqlalchemy import DDL, Column, ForeignKey, LargeBinary, Table, Text, event
from sqlalchemy.types import UserDefinedType

from registry.store.tables import OF_REGISTRATION, Name, Serial, metadata
from registry.store.tables.records import sites


class _TextVector(UserDefinedType[str]):
    """PostgreSQL's tsvector, without the cost of importing that dialect."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "TSVECTOR"


# A row for each row of `sites`, which goes when that does.
search_entries = Table(
    "search_entries",
    metadata,
    Column("id", Serial, primary_key=True),  # In SQLite, its rowid in `search_index`. Never used twice.
    Column("domain", Name, ForeignKey(sites.c.domain, ondelete="CASCADE"), nullable=False, unique=True),
    Column("version", Text, nullable=False, index=True),
    Column("packed", LargeBinary, nullable=False),  # Compressed MessagePack: its Terms.
    Column("document", Text().with_variant(_TextVector(), "postgresql")),  # Null in SQLite.
    info=OF_REGISTRATION,
    sqlite_autoincrement=True,
)

# SQLite only. `search_index` keeps no copy of the text, so it forgets an entry only when given its terms again.
# A trigger puts them here, and `search_index.purge` passes them on.
search_removed = Table(
    "search_removed",
    metadata,
    Column("id", Serial, primary_key=True, autoincrement=False),
    Column("packed", LargeBinary, nullable=False),
)

for _dialect, _when, _statement in (
    ("postgresql", "after_create", "CREATE INDEX ix_search_entries_document ON search_entries USING gin (document)"),
    ("sqlite", "after_create", "CREATE VIRTUAL TABLE search_index USING fts5(head, body, content='', tokenize=ascii)"),
    (
        "sqlite",
        "after_create",
        "CREATE TRIGGER site_deleted AFTER DELETE ON sites"
        " BEGIN DELETE FROM search_entries WHERE domain = old.domain; END",
    ),
    (
        "sqlite",
        "after_create",
        "CREATE TRIGGER search_entry_deleted AFTER DELETE ON search_entries"
        " BEGIN INSERT INTO search_removed VALUES (old.id, old.packed); END",
    ),
    ("sqlite", "before_drop", "DROP TABLE search_index"),
    ("sqlite", "before_drop", "DROP TRIGGER site_deleted"),
):
    event.listen(search_entries, _when, DDL(_statement).execute_if(dialect=_dialect))  # type: ignore[no-untyped-call]
