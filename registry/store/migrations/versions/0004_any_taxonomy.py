"""Keep answers, labels and batches for any taxonomy, and give records an industry."""

import json

import sqlalchemy as sa
import zstandard
from alembic import op

revision, down_revision = "0004", "0003"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("records", sa.Column("industry", sa.Text))
    op.add_column("records", sa.Column("industry_confidence", sa.Float))
    op.add_column("records", sa.Column("activity", sa.Text))
    for table in ("review_batches", "label_log"):
        op.add_column(table, sa.Column("taxonomy", Name, nullable=False, server_default="agrifood"))
    _key_labels_by_taxonomy()
    answers = op.create_table(
        "answers",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("taxonomy", Name, primary_key=True),
        sa.Column("category", sa.Text),
        sa.Column("confidence", sa.Float),
        sa.Column("dictionary_category", sa.Text),
        sa.Column("svm_category", sa.Text),
        sa.Column("agreement", sa.Boolean),
        sqlite_with_rowid=False,
    )
    disputed = ~sa.column("agreement", sa.Boolean)
    op.create_index(
        "ix_answers_disagreements", "answers", ["taxonomy", "domain"], sqlite_where=disputed, postgresql_where=disputed
    )
    details = op.create_table(
        "answer_details",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("taxonomy", Name, primary_key=True),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "reconciled",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("category", sa.Text),
        sa.Column("confidence", sa.Float),
        sa.Column("sector", sa.Text),
        sa.Column("industry", sa.Text),
        sa.Column("industry_confidence", sa.Float),
        sa.Column("activity", sa.Text),
    )
    own = op.create_table(
        "own_taxonomies", sa.Column("id", Name, primary_key=True), sa.Column("definition", sa.Text, nullable=False)
    )
    op.create_table(
        "classifier_inputs",
        sa.Column("option", Name, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("used_at", sa.Text, nullable=False),
    )
    op.create_table(
        "topics",
        sa.Column("id", Name, primary_key=True),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("added_at", sa.Text, nullable=False),
        sa.Column("model", sa.LargeBinary),
        sa.Column("applied_at", sa.Text),
        sa.Column("applied_labels", sa.Integer),
    )
    _move_answers(answers, details, own)


def _key_labels_by_taxonomy() -> None:
    op.execute("CREATE TABLE old_labels AS SELECT * FROM labels")
    op.drop_table("labels")
    op.create_table(
        "labels",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("taxonomy", Name, primary_key=True, server_default="agrifood"),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("sector", sa.Text),
        sa.Column("labelled_by", sa.Text, nullable=False),
        sa.Column("labelled_at", sa.Text, nullable=False),
        sa.Column("outdated", sa.Boolean, nullable=False),
    )
    columns = "domain, label, sector, labelled_by, labelled_at, outdated"
    op.execute(f"INSERT INTO labels ({columns}) SELECT {columns} FROM old_labels")
    op.drop_table("old_labels")


def _move_answers(answers: sa.Table, details: sa.Table, own: sa.Table) -> None:
    """Copy the answers of an analyst's taxonomies out of the records' details, and note the categories seen."""
    connection, last = op.get_bind(), ""
    query = sa.text(
        "SELECT records.domain, packed FROM records JOIN details ON details.domain = records.domain"
        " WHERE further_categories IS NOT NULL AND records.domain > :last ORDER BY records.domain LIMIT 2000"
    )
    if not connection.scalar(sa.text("SELECT 1 FROM records WHERE further_categories IS NOT NULL LIMIT 1")):
        return  # A plain scan says so far sooner than one in order of name.
    seen: dict[str, set[str | None]] = {}
    while rows := connection.execute(query, {"last": last}).all():
        narrow, whole, last = [], [], rows[-1].domain
        for domain, packed in rows:
            for taxonomy, answer in json.loads(zstandard.decompress(packed)).get("taxonomies", {}).items():
                key, category = {"domain": domain, "taxonomy": taxonomy}, answer["category"]
                narrow.append(key | {"category": category, "dictionary_category": category})
                whole.append(key | {"packed": zstandard.compress(json.dumps(answer).encode(), 3)})
                seen.setdefault(taxonomy, set()).add(category)
        op.bulk_insert(answers, narrow)
        op.bulk_insert(details, whole)
    for taxonomy, found in seen.items():
        categories = {category: {"name": category} for category in sorted(filter(None, found))}
        definition = {"id": taxonomy, "name": taxonomy, "default": None, "rule": {}, "categories": categories}
        op.bulk_insert(own, [{"id": taxonomy, "definition": json.dumps(definition)}])
