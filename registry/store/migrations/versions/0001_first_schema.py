"""The schema of release 1. It is frozen: a change goes in a migration of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "api_tokens",
        sa.Column("name", Name, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("may_label", sa.Boolean, nullable=False),
        sa.Column("may_see_registrants", sa.Boolean, nullable=False),
        sa.Column("added_at", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index("ix_api_tokens_digest", "api_tokens", ["digest"])
    op.create_table(
        "archive_domains",
        sa.Column("domain", Name, nullable=False),
        sa.Column("first_capture", sa.Text, nullable=False),
        sa.Column("last_capture", sa.Text, nullable=False),
        sa.Column("summarised", sa.Boolean, nullable=False),
        sa.Column("guess", sa.Text),
        sa.Column("confidence", sa.Float),
        sa.Column("from_urls", sa.LargeBinary),
        sa.PrimaryKeyConstraint("domain"),
    )
    op.create_table(
        "archive_mentions",
        sa.Column("domain", Name, nullable=False),
        sa.Column("url_id", sa.BigInteger, nullable=False),
        sa.Column("year", sa.Integer, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("kind", Name, nullable=False),
        sa.Column("captures", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("domain", "url_id", "year", "name", "kind"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_archive_mentions_name_kind", "archive_mentions", ["name", "kind"])
    op.create_table(
        "archive_urls",
        sa.Column("domain", Name, nullable=False),
        sa.Column("id", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("succeeded", sa.Boolean, nullable=False),
        sa.Column("times", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("domain", "id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "archive_years",
        sa.Column("domain", Name, nullable=False),
        sa.Column("year", sa.Integer, nullable=False),
        sa.Column("language", Name, nullable=False),
        sa.Column("urls", sa.Integer, nullable=False),
        sa.Column("captures", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("domain", "year", "language"),
    )
    op.create_table(
        "audit_items",
        sa.Column("audit", sa.Integer, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("stratum", sa.Text, nullable=False),
        sa.Column("probability", sa.Float, nullable=False),
        sa.Column("is_site", sa.Boolean, nullable=False),
        sa.Column("is_business", sa.Boolean, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("sector", sa.Text),
        sa.Column("answered_by", sa.Text),
        sa.Column("answered_at", sa.Text),
        sa.PrimaryKeyConstraint("audit", "domain"),
    )
    op.create_index("ix_audit_items_audit_position", "audit_items", ["audit", "position"])
    op.create_index("ix_audit_items_domain", "audit_items", ["domain"])
    op.create_table(
        "audits",
        sa.Column("id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("drawn_at", sa.Text, nullable=False),
        sa.Column("night", sa.Integer, nullable=False),
        sa.Column("versions", sa.JSON, nullable=False),
        sa.Column("category", sa.Text),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("strata", sa.JSON, nullable=False),
        sa.Column("counted", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "details",
        sa.Column("domain", Name, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("domain"),
        info={"of_registration": True},
    )
    op.create_table(
        "erased",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("registrant", sa.Text),
        sa.Column("erased_at", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "frozen_reports",
        sa.Column("name", Name, nullable=False),
        sa.Column("format", Name, nullable=False),
        sa.Column("frozen_at", sa.Text, nullable=False),
        sa.Column("night", sa.Integer),
        sa.Column("printed", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name", "format"),
    )
    op.create_table(
        "history",
        sa.Column("id", Serial, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("night", sa.Integer, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("status", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("category", sa.Text),
        sa.Column("sector", sa.Text),
        sa.Column("version", sa.Text),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_history_domain_id", "history", ["domain", "id"])
    op.create_index("ix_history_night", "history", ["night"])
    op.create_table(
        "label_log",
        sa.Column("domain", Name, nullable=False),
        sa.Column("settlement", sa.Integer, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("sector", sa.Text),
        sa.Column("labelled_by", sa.Text, nullable=False),
        sa.Column("labelled_at", sa.Text, nullable=False),
        sa.Column("outdated", sa.Boolean, nullable=False),
        sa.Column("sector_chosen", sa.Boolean, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("digest", sa.Text),
        sa.Column("title", sa.Text),
        sa.PrimaryKeyConstraint("domain", "settlement"),
        info={"of_registration": True},
    )
    op.create_index("ix_label_log_settlement", "label_log", ["settlement"])
    op.create_table(
        "labels",
        sa.Column("domain", Name, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("sector", sa.Text),
        sa.Column("labelled_by", sa.Text, nullable=False),
        sa.Column("labelled_at", sa.Text, nullable=False),
        sa.Column("outdated", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("domain"),
        info={"of_registration": True},
    )
    op.create_table(
        "nights",
        sa.Column("id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("started_at", sa.Text, nullable=False),
        sa.Column("finished_at", sa.Text),
        sa.Column("ending", sa.Text),
        sa.Column("list_name", sa.Text, nullable=False),
        sa.Column("list_digest", sa.Text, nullable=False),
        sa.Column("part", sa.Text),
        sa.Column("bad_lines", sa.Integer, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("release", sa.Text, nullable=False),
        sa.Column("names", sa.Integer, nullable=False),
        sa.Column("tried", sa.Integer, server_default="0", nullable=False),
        sa.Column("done", sa.Integer, server_default="0", nullable=False),
        sa.Column("active", sa.Integer, server_default="0", nullable=False),
        sa.Column("parked", sa.Integer, server_default="0", nullable=False),
        sa.Column("no_site", sa.Integer, server_default="0", nullable=False),
        sa.Column("unseen", sa.Integer, server_default="0", nullable=False),
        sa.Column("unchanged", sa.Integer, server_default="0", nullable=False),
        sa.Column("troubles", sa.JSON, nullable=False),
        sa.Column("full_addresses", sa.JSON),
        sa.Column("counters", sa.JSON),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "records",
        sa.Column("domain", Name, nullable=False),
        sa.Column("listed", sa.Boolean, nullable=False),
        sa.Column("listed_since", sa.Integer),
        sa.Column("registrant", sa.Text),
        sa.Column("list_region", sa.Text),
        sa.Column("registered_on", sa.Text),
        sa.Column("shuffle", sa.Integer, nullable=False),
        sa.Column("source", sa.Text, server_default="night", nullable=False),
        sa.Column("night", sa.Integer),
        sa.Column("seen_at", sa.Text),
        sa.Column("read_at", sa.Text),
        sa.Column("unseen_nights", sa.Integer, server_default="0", nullable=False),
        sa.Column("unseen_reason", sa.Text),
        sa.Column("status", sa.Text, server_default="unseen", nullable=False),
        sa.Column("reason", sa.Text, server_default="not-reached", nullable=False),
        sa.Column("final_url", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("language", sa.Text),
        sa.Column("redirects_to", sa.Text),
        sa.Column("address", sa.Text),
        sa.Column("addresses", sa.Text),
        sa.Column("name_servers", sa.Text),
        sa.Column("certificate", sa.Text),
        sa.Column("generator", sa.Text),
        sa.Column("cms", sa.Text),
        sa.Column("shop", sa.Boolean),
        sa.Column("postcode", sa.Text),
        sa.Column("province", sa.Text),
        sa.Column("region", sa.Text),
        sa.Column("vat_number", sa.Text),
        sa.Column("pages_read", sa.Integer),
        sa.Column("pages_known", sa.Integer),
        sa.Column("words", sa.Integer),
        sa.Column("digest", sa.Text),
        sa.Column("validators", sa.Text),
        sa.Column("category", sa.Text),
        sa.Column("secondary", sa.Text),
        sa.Column("sector", sa.Text),
        sa.Column("confidence", sa.Float),
        sa.Column("caveat", sa.Text),
        sa.Column("agrifood_score", sa.Float),
        sa.Column("dictionary_category", sa.Text),
        sa.Column("svm_category", sa.Text),
        sa.Column("agreement", sa.Boolean),
        sa.Column("further_categories", sa.Text),
        sa.Column("version", sa.Text),
        sa.PrimaryKeyConstraint("domain"),
    )
    op.create_index(
        "ix_records_disagreements",
        "records",
        ["domain", "listed", "status", "agreement"],
        sqlite_where=sa.text("agreement = 0"),
        postgresql_where=sa.text("NOT agreement"),
    )
    op.create_index(
        "ix_records_forwards",
        "records",
        ["redirects_to"],
        sqlite_where=sa.text("redirects_to IS NOT NULL"),
        postgresql_where=sa.text("redirects_to IS NOT NULL"),
    )
    op.create_index(
        "ix_records_texts",
        "records",
        ["digest"],
        sqlite_where=sa.text("digest IS NOT NULL"),
        postgresql_where=sa.text("digest IS NOT NULL"),
    )
    op.create_table(
        "review_batches",
        sa.Column("id", Serial, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("audit", sa.Integer),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("readers", sa.Integer, nullable=False),
        sa.Column("asks_sector", sa.Boolean, nullable=False),
        sa.Column("made_by", sa.Text),
        sa.Column("made_at", sa.Text, nullable=False),
        sa.Column("closed", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "review_decisions",
        sa.Column("id", Serial, nullable=False),
        sa.Column("item", sa.Integer, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("reviewer", Name, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("sector", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("blind", sa.Boolean, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        info={"of_registration": True},
    )
    op.create_index("ix_review_decisions_domain", "review_decisions", ["domain"])
    op.create_index("ix_review_decisions_item_reviewer", "review_decisions", ["item", "reviewer"], unique=True)
    op.create_index("ix_review_decisions_reviewer_id", "review_decisions", ["reviewer", "id"])
    op.create_table(
        "review_holds",
        sa.Column("item", sa.Integer, nullable=False),
        sa.Column("reviewer", Name, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("until", sa.Float, nullable=False),
        sa.Column("skipped", sa.Boolean, nullable=False),
        sa.Column("note", sa.Text),
        sa.PrimaryKeyConstraint("item", "reviewer"),
        info={"of_registration": True},
    )
    op.create_table(
        "review_items",
        sa.Column("id", Serial, nullable=False),
        sa.Column("batch", sa.Integer, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("settlement", sa.Integer),
        sa.PrimaryKeyConstraint("id"),
        info={"of_registration": True},
        sqlite_autoincrement=True,
    )
    op.create_index("ix_review_items_batch_state_id", "review_items", ["batch", "state", "id"])
    op.create_index("ix_review_items_domain", "review_items", ["domain"])
    op.create_index("ix_review_items_settlement", "review_items", ["settlement"])
    op.create_table(
        "reviewers",
        sa.Column("name", Name, nullable=False),
        sa.Column("password", sa.Text),
        sa.Column("added_at", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "settlements",
        sa.Column("id", Serial, nullable=False),
        sa.Column("domain", Name, nullable=False),
        sa.Column("packed", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id"),
        info={"of_registration": True},
        sqlite_autoincrement=True,
    )
    op.create_index("ix_settlements_domain", "settlements", ["domain"])
    op.create_table(
        "shift_members",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("redis", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "shifts",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("night", sa.Integer, nullable=False),
        sa.Column("redis", sa.Text, nullable=False),
        sa.Column("terms", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("reviewer", Name, nullable=False),
        sa.Column("expires", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "sites",
        sa.Column("domain", Name, nullable=False),
        sa.Column("stored_at", sa.Text, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("domain"),
        info={"of_registration": True},
    )
    op.create_index("ix_sites_stored_at", "sites", ["stored_at"])
    op.create_table(
        "work",
        sa.Column("domain", Name, nullable=False),
        sa.Column("state", sa.Integer, nullable=False),
        sa.Column("rank", sa.BigInteger, nullable=False),
        sa.Column("was", sa.Text),
        sa.Column("address", Name, nullable=False),
        sa.Column("resolution", sa.LargeBinary),
        sa.Column("not_before", sa.Float),
        sa.Column("tries", sa.Integer, server_default="0", nullable=False),
        sa.Column("deliveries", sa.Integer, server_default="0", nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("deferred", sa.LargeBinary),
        sa.PrimaryKeyConstraint("domain"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_work_state_address_rank", "work", ["state", "address", "rank"])
