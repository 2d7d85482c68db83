"""The earnings ledger: what was searched, what was found, and past dollar prices."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.create_table(
        "ledger_searches",
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("chain_id", sa.BigInteger, primary_key=True),
        sa.Column("holder", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "ledger_records",
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("chain_id", sa.BigInteger, primary_key=True),
        sa.Column("holder", sa.Text, primary_key=True),
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "ledger_prices",
        sa.Column("chain_id", sa.BigInteger, primary_key=True),
        sa.Column("token", sa.Text, primary_key=True),
        sa.Column("at", sa.BigInteger, primary_key=True),
        sa.Column("price", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
    )
