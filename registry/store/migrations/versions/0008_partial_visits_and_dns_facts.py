"""Add partial visits, lasting doubts, DNS facts, networks and the list's further columns."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0008", "0007"


def upgrade() -> None:
    for name in ("partial", "mail", "spf", "dnssec", "ipv6"):
        op.add_column("records", sa.Column(name, sa.Boolean))
    for name in ("dmarc", "dns_read_at", "network_name", "network_country", "registrar", "list_columns"):
        op.add_column("records", sa.Column(name, sa.Text))
    op.add_column("records", sa.Column("asn", sa.BigInteger))
    op.add_column("records", sa.Column("doubt_nights", sa.Integer, nullable=False, server_default="0"))
    op.add_column("work", sa.Column("last_reason", sa.Text))
    op.add_column("nights", sa.Column("stalled_addresses", sa.JSON))
    op.create_table(
        "kept_columns",
        sa.Column("name", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
        sa.Column("heading", sa.Text, nullable=False),
    )
