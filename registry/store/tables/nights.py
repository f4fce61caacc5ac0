"""Nights, and the work of the latest one."""

from sqlalchemy import JSON, BigInteger, Column, Float, Index, Integer, LargeBinary, Table, Text

from registry.store.tables import Name, metadata

COUNTS = ("tried", "done", "active", "parked", "no_site", "unseen", "unchanged")

nights = Table(
    "nights",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("started_at", Text, nullable=False),
    Column("finished_at", Text),
    Column("ending", Text),  # complete, deadline or abandoned.
    Column("list_name", Text, nullable=False),
    Column("list_digest", Text, nullable=False),
    Column("part", Text),  # What --sample or --only chose. Null for the whole list.
    Column("bad_lines", Integer, nullable=False),
    Column("version", Text, nullable=False),  # Of the model and dictionaries.
    Column("release", Text, nullable=False),
    Column("names", Integer, nullable=False),
    # Tonight's own answers: an `unseen` here may have left a known record standing.
    *(Column(name, Integer, nullable=False, server_default="0") for name in COUNTS),
    Column("troubles", JSON, nullable=False),  # [{"kind", "message"}]. Any of them means: do not trust this night.
    Column("full_addresses", JSON),  # [{"address", "domains", "reached", "nights"}]
    Column("stalled_addresses", JSON),  # [{"address", "domains", "reached", "seconds"}]
    Column("counters", JSON),  # The crawler's, by name.
)

night_totals = Table(
    "night_totals",
    metadata,
    Column("night", Integer, primary_key=True, autoincrement=False),
    Column("totals", JSON, nullable=False),  # A registry.store.totals.Totals.
)

work = Table(
    "work",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("state", Integer, nullable=False),  # A WorkState.
    Column("rank", BigInteger, nullable=False),  # Oldest record first, and otherwise in seeded random order.
    Column("was", Text),  # The record's status before tonight. Null if no night has tried it.
    Column("last_reason", Text),  # Of the last try before tonight, even if an older record stood.
    Column("address", Name, nullable=False),  # Empty until it is resolved.
    Column("resolution", LargeBinary),
    Column("not_before", Float),  # For work that is done, when it was done.
    Column("tries", Integer, nullable=False, server_default="0"),
    Column("reason", Text),  # Of the last try.
    Column("deferred", LargeBinary),  # A PackedRecord that waits for a further try, or for the night's verdict.
    Index(None, "state", "address", "rank"),
    sqlite_with_rowid=False,
)
