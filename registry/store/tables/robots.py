"""What is remembered of robots.txt files between nights."""

from sqlalchemy import Column, Table, Text

from registry.store.tables import OF_REGISTRATION, Name, metadata

# The origins whose robots.txt has answered 5xx on each visit of a domain since some time.
robots_errors = Table(
    "robots_errors",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("origin", Name, primary_key=True),
    Column("since", Text, nullable=False),
    info=OF_REGISTRATION,
)
