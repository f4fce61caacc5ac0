"""Audit samples, and reports that were frozen."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, Index, Integer, Table, Text

from registry.store.tables import Name, metadata

audits = Table(
    "audits",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("drawn_at", Text, nullable=False),
    Column("night", Integer, nullable=False),
    Column("versions", JSON, nullable=False),  # Of the models and dictionaries whose answers made the strata.
    Column("category", Text),  # What it was planned for. Null for all alike.
    Column("seed", BigInteger, nullable=False),
    Column("strata", JSON, nullable=False),  # A list of registry.store.audits.DrawnStratum.
    Column("counted", JSON, nullable=False),  # {unit: {"category" or "sector": {id: count}}}, on its night.
    Column("taxonomy", Text, nullable=False, server_default="agrifood"),
    # The listed names that were not reached then, and those of them with no sample. Null if it ignored them.
    Column("not_reached", Integer),
    Column("unsampled", Float),
)

# Only these answers enter the corrected figures: the `labels` table is no random sample.
audit_items = Table(
    "audit_items",
    metadata,
    Column("audit", Integer, primary_key=True),
    Column("domain", Name, primary_key=True),
    Column("position", Integer, nullable=False),  # The items up to any position are a stratified sample too.
    Column("stratum", Text, nullable=False),
    Column("probability", Float, nullable=False),  # That a listed name like it was reached, and then drawn.
    # Whether this name stands for its site, and for its business, when aliases are merged.
    Column("is_site", Boolean, nullable=False),
    Column("is_business", Boolean, nullable=False),
    Column("answer", Text),  # A category, `parked` or `cannot-tell`. Null while it is open.
    Column("sector", Text),
    Column("answered_by", Text),
    Column("answered_at", Text),
    Index(None, "audit", "position"),
    Index(None, "domain"),
)

# Kept as printed, in each format, so that no later release can change it. It names no domain and no registrant.
frozen_reports = Table(
    "frozen_reports",
    metadata,
    Column("name", Name, primary_key=True),
    Column("format", Name, primary_key=True),
    Column("frozen_at", Text, nullable=False),
    Column("night", Integer),
    Column("printed", Text, nullable=False),
)
