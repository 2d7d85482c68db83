"""The wallets of the people who sign in."""

import sqlalchemy as sa
from alembic import op

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.create_table(
        "account_wallets",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("scope", sa.Text, nullable=False, index=True),
        sa.Column("signed_on", sa.BigInteger),
    )
