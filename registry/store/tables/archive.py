"""What web archives hold of each domain."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

from registry.store.tables import Name, metadata

archive_domains = Table(
    "archive_domains",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("first_capture", Text, nullable=False),
    Column("last_capture", Text, nullable=False),
    # False from when it gains captures until its years, mentions and the columns below are made again.
    Column("summarised", Boolean, nullable=False),
    Column("guess", Text),
    Column("confidence", Float),
    Column("from_urls", LargeBinary),  # Compressed JSON: the record's field of that name. No night changes it.
)

# A URL that has not succeeded is kept too, since its success may be in a file that is read later.
archive_urls = Table(
    "archive_urls",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # A hash that the URL's spellings share.
    Column("url", Text, nullable=False),
    Column("succeeded", Boolean, nullable=False),
    Column("times", LargeBinary, nullable=False),  # Its distinct capture times, so that none is counted twice.
    sqlite_with_rowid=False,
)

archive_years = Table(
    "archive_years",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("year", Integer, primary_key=True),
    Column("language", Name, primary_key=True),  # Or "unknown".
    Column("urls", Integer, nullable=False),
    Column("captures", BigInteger, nullable=False),
)

# Rare entities are kept too, and left out when reading, since a later file may bring their third URL.
archive_mentions = Table(
    "archive_mentions",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("url_id", BigInteger, primary_key=True),
    Column("year", Integer, primary_key=True),
    Column("name", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
    Column("captures", Integer, nullable=False),
    Index(None, "name", "kind"),
    sqlite_with_rowid=False,
)
