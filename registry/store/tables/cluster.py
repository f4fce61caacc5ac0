"""Who works on a night that runs on many machines. Both tables are empty once it has ended."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from registry.store.tables import metadata

# At most one row. A shift lasts while one `crawl` process and one life of Redis both do.
shifts = Table(
    "shifts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("night", Integer, nullable=False),
    Column("redis", Text, nullable=False),  # Tells each server, and each life of it, from every other.
    Column("terms", JSON, nullable=False),  # What every worker must share: versions, manners and night settings.
)

# The processes that may send requests and store records.
members = Table(
    "shift_members",
    metadata,
    Column("id", Text, primary_key=True),
    Column("redis", Text, nullable=False),
)
