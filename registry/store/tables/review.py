"""Reviewers, their work, and where each label came from."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

from classify.taxonomy import DEFAULT_TAXONOMY
from registry.store.tables import OF_REGISTRATION, Name, Serial, metadata
from registry.store.tables.records import records

# A revoked reviewer stays, so that nobody else takes a name that is on labels.
reviewers = Table(
    "reviewers",
    metadata,
    Column("name", Name, primary_key=True),
    Column("password", Text),  # A salted scrypt hash of a generated one. Null once revoked.
    Column("added_at", Text, nullable=False),
    Column("role", Text, nullable=False, server_default="reviewer"),  # A registry.store.accounts.Role.
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),  # Of the cookie.
    Column("reviewer", Name, nullable=False),
    Column("expires", Float, nullable=False),
)

api_tokens = Table(
    "api_tokens",
    metadata,
    Column("name", Name, primary_key=True),
    Column("digest", Text, nullable=False, index=True),
    Column("may_label", Boolean, nullable=False),
    Column("may_see_registrants", Boolean, nullable=False),
    Column("added_at", Text, nullable=False),
)

batches = Table(
    "review_batches",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("queue", Text, nullable=False),  # disagreements, audit or changed.
    Column("audit", Integer),
    Column("title", Text, nullable=False),
    Column("readers", Integer, nullable=False),  # How many people label each item: 1 or 2.
    Column("asks_sector", Boolean, nullable=False),
    Column("made_by", Text),
    Column("made_at", Text, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("taxonomy", Name, nullable=False, server_default=DEFAULT_TAXONOMY),
)

# Handed out in the order of their ids. No id is used twice, since an open page may still name an erased item.
items = Table(
    "review_items",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("domain", Name, nullable=False, index=True),
    Column("state", Text, nullable=False),  # open, conflict, settled, or overtaken by a label from elsewhere.
    Column("settlement", Integer, index=True),
    Index(None, "batch", "state", "id"),
    info=OF_REGISTRATION,
    sqlite_autoincrement=True,
)

# Each reviewer's own answer to an item. Only its author's undo removes it.
decisions = Table(
    "review_decisions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("item", Integer, nullable=False),
    Column("domain", Name, nullable=False, index=True),
    Column("reviewer", Name, nullable=False),
    Column("answer", Text, nullable=False),
    Column("sector", Text),
    Column("note", Text),
    Column("blind", Boolean, nullable=False),  # False for one who settles a conflict, and has seen the answers.
    Column("at", Float, nullable=False),  # Finer than a second, since undo must know what came last.
    Index(None, "item", "reviewer", unique=True),
    Index(None, "reviewer", "id"),
    info=OF_REGISTRATION,
)

# An item's first two blind answers, which kappa counts. Undo leaves them: by then each may have learnt the other's.
pairs = Table(
    "review_pairs",
    metadata,
    Column("item", Integer, primary_key=True, autoincrement=False),
    Column("domain", Name, nullable=False),
    Column("first", Name, nullable=False),
    Column("second", Name, nullable=False),
    Column("first_answer", Text, nullable=False),
    Column("second_answer", Text, nullable=False),
    info=OF_REGISTRATION,
)

# An item that a reviewer has on screen, or has skipped.
holds = Table(
    "review_holds",
    metadata,
    Column("item", Integer, primary_key=True),
    Column("reviewer", Name, primary_key=True),
    Column("domain", Name, nullable=False),
    Column("until", Float, nullable=False),
    Column("skipped", Boolean, nullable=False),  # False again while a skipped item is back on screen.
    Column("note", Text),  # Written before a skip or an undo.
    Column("skipped_at", Float),  # Null unless there is a skip to undo.
    info=OF_REGISTRATION,
)

# One for each time that a site was labelled: the name that was judged, and its text then.
settlements = Table(
    "settlements",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("domain", Name, nullable=False, index=True),
    Column("packed", LargeBinary),  # A Site. Null if its text had expired, or was never read.
    info=OF_REGISTRATION,
    sqlite_autoincrement=True,
)

# A row for each name that a settlement covers. The `labels` table holds each name's latest in each taxonomy.
label_log = Table(
    "label_log",
    metadata,
    Column("domain", Name, primary_key=True),
    Column("settlement", Integer, primary_key=True, index=True),
    Column("label", Text, nullable=False),
    Column("sector", Text),
    Column("labelled_by", Text, nullable=False),
    Column("labelled_at", Text, nullable=False),
    Column("outdated", Boolean, nullable=False),
    Column("sector_chosen", Boolean, nullable=False),  # By the person. Otherwise it goes with the category.
    Column("note", Text),
    Column("source", Text, nullable=False),  # A queue, or page, api or import.
    # The record when it was last compared with the label's text.
    Column("status", Text, nullable=False),
    Column("digest", Text),
    Column("title", Text),
    Column("taxonomy", Name, nullable=False, server_default=DEFAULT_TAXONOMY),
    info=OF_REGISTRATION,
)

# What the app looks up in the records. Each index holds only the rows that it can match, to spare the night's writes.
_record = records.c
for _name, _columns, _rows in (
    ("disagreements", ("domain", "listed", "status", "agreement"), ~_record.agreement),
    ("forwards", ("redirects_to",), _record.redirects_to.is_not(None)),
    ("texts", ("digest",), _record.digest.is_not(None)),
):
    Index(f"ix_records_{_name}", *_record[_columns], sqlite_where=_rows, postgresql_where=_rows)
