"""What is known of each domain."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

from classify.taxonomy import DEFAULT_TAXONOMY
from registry.core.record import FIELD_TYPES, Kept, fields_kept
from registry.store.tables import OF_REGISTRATION, Name, Serial, metadata

_SQL_TYPES: dict[type, Any] = {str: Text, int: Integer, float: Float, bool: Boolean, tuple: Text}
_WITH_CONSTRAINTS: tuple[Column[Any], ...] = (
    Column("domain", Name, primary_key=True),
    Column("source", Text, nullable=False, server_default="night"),
    Column("status", Text, nullable=False, server_default="unseen"),
    Column("reason", Text, nullable=False, server_default="not-reached"),
    Column("unseen_nights", Integer, nullable=False, server_default="0"),
    Column("asn", BigInteger),  # AS numbers have 32 bits and no sign.
)


def _plain_columns() -> list[Column[Any]]:
    """A nullable column for each other field of `Record` that is kept in one."""
    declared = {column.name for column in _WITH_CONSTRAINTS}
    names = (name for name in fields_kept(Kept.COLUMN, Kept.WHEN_SAVED) if name not in declared)
    return [Column(name, _SQL_TYPES[FIELD_TYPES[name].base]) for name in names]


# One narrow row for each name that was ever listed or archived. These are the machine's answers: `current` in
# registry.store.records lays people's labels over them.
records = Table(
    "records",
    metadata,
    *_WITH_CONSTRAINTS,
    *_plain_columns(),
    # From the list.
    Column("listed", Boolean, nullable=False),
    Column("listed_since", Integer),  # A night.
    Column("registrant", Text),
    Column("list_region", Text),
    Column("registered_on", Text),
    Column("list_columns", Text),  # A JSON object of the further columns that the operator keeps.
    Column("shuffle", Integer, nullable=False),  # A hash of the name, for fair orders and samples.
    # For queries and the next visit. They are no fields of the record.
    Column("address", Text),
    Column("pages_read", Integer),
    Column("pages_known", Integer),  # Read or linked to, by the record's summary.
    Column("words", Integer),
    Column("digest", Text),  # Of the first page's text.
    Column("validators", Text),
    # For how many nights the name has been lame, or behind its host's notice. `unseen_reason` says which.
    Column("doubt_nights", Integer, nullable=False, server_default="0"),
    Column("dictionary_category", Text),
    Column("svm_category", Text),
    Column("further_categories", Text),  # taxonomy=category, separated by spaces.
)

# The further columns that a list has given, whose values are in `records.list_columns`.
kept_columns = Table(
    "kept_columns",
    metadata,
    Column("name", Name, primary_key=True),
    Column("heading", Text, nullable=False),
)

# Compressed JSON: the record's pages, verdicts and structure.
details = Table(
    "details",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
    info=OF_REGISTRATION,
)

# Compressed MessagePack: the latest Site.
sites = Table(
    "sites",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("stored_at", Text, nullable=False, index=True),
    Column("packed", LargeBinary, nullable=False),
    info=OF_REGISTRATION,
)

# A row for each change. What a domain was on night N is its last row, by id, with `night` at most N.
history = Table(
    "history",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("domain", Name, nullable=False),
    Column("night", Integer, nullable=False),  # A change made between two nights has the later one's number.
    Column("at", Text, nullable=False),
    Column("cause", Text, nullable=False),  # web, model, left (the list), back or anew (registered anew).
    Column("status", Text),  # Null for left and anew.
    Column("reason", Text),
    Column("category", Text),
    Column("sector", Text),
    Column("industry", Text),
    Column("flags", Text),
    Column("shop", Boolean),
    Column("login_form", Boolean),
    Column("version", Text),
    Index(None, "domain", "id"),
    Index(None, "night"),
)

# People's settled answers.
labels = Table(
    "labels",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("taxonomy", Name, primary_key=True, server_default=DEFAULT_TAXONOMY),
    Column("label", Text, nullable=False),  # A category, `parked` or `cannot-tell`.
    Column("sector", Text),  # The label's usual sector, if it has one.
    Column("labelled_by", Text, nullable=False),
    Column("labelled_at", Text, nullable=False),
    Column("outdated", Boolean, nullable=False),  # The site has changed substantially since.
    info=OF_REGISTRATION,
)

# Digests of the domains and registrants that were erased, which no list or archive may bring back.
erased = Table(
    "erased",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("registrant", Text),  # The digest of the registrant that a domain was erased with.
    Column("erased_at", Text, nullable=False),
)
