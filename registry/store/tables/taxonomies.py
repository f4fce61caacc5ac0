"""The taxonomies that a store knows, and the machine's answers in them."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

from registry.store.tables import OF_REGISTRATION, Name, metadata

# The answers in every taxonomy but the default one, whose answers are columns of `records`.
answers = Table(
    "answers",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("taxonomy", Name, primary_key=True),
    Column("category", Text),
    Column("confidence", Float),
    Column("dictionary_category", Text),
    Column("svm_category", Text),
    Column("agreement", Boolean),
    info=OF_REGISTRATION,
    sqlite_with_rowid=False,
)
_disputed = ~answers.c.agreement
Index("ix_answers_disagreements", *answers.c["taxonomy", "domain"], sqlite_where=_disputed, postgresql_where=_disputed)

# Compressed JSON: each whole answer, with its evidence. It is kept apart so that reports scan narrow rows.
answer_details = Table(
    "answer_details",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("taxonomy", Name, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
    info=OF_REGISTRATION,
)

# For labelled names, the fields that must agree with each other and with the labels: see review.consistency.
reconciled = Table(
    "reconciled",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("category", Text),
    Column("confidence", Float),
    Column("sector", Text),
    Column("industry", Text),
    Column("industry_confidence", Float),
    Column("activity", Text),
    info=OF_REGISTRATION,
)

# What an analyst's own dictionaries defined, so that commands know those taxonomies without the folder.
own_taxonomies = Table(
    "own_taxonomies",
    metadata,
    Column("id", Name, primary_key=True),
    Column("definition", Text, nullable=False),  # A Taxonomy, as JSON.
)

# The own dictionaries and the own model that the store's answers were made with.
classifier_inputs = Table(
    "classifier_inputs",
    metadata,
    Column("option", Name, primary_key=True),  # `dictionaries` or `model`.
    Column("path", Text, nullable=False),
    Column("used_at", Text, nullable=False),
)

topics = Table(
    "topics",
    metadata,
    Column("id", Name, primary_key=True),
    Column("description", Text, nullable=False),
    Column("added_at", Text, nullable=False),
    Column("model", LargeBinary),  # The one that was last applied, which later nights use. Null until then.
    Column("applied_at", Text),  # Text that was stored from this time on has yet to be answered.
    Column("applied_labels", Integer),  # How many labels that model learnt from.
)

# Labels that came with a topic from another store.
topic_examples = Table(
    "topic_examples",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("taxonomy", Name, primary_key=True),
    Column("label", Text, nullable=False),
    Column("profile", LargeBinary, nullable=False),
)

# Each active site's heaviest lemmas: see classify.profiles. A row lasts as long as the site's stored text.
profiles = Table(
    "profiles",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("shuffle", BigInteger, nullable=False, index=True),  # A hash of the name, for a fixed random sample.
    Column("packed", LargeBinary, nullable=False),
    info=OF_REGISTRATION,
)
