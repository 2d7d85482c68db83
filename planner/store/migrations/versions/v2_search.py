"""An index of each plan's calls, a flag for plans in doubt, and a charge's block time."""

import time

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

PLAN_SECONDS = 2 * 60 * 60


def upgrade() -> None:
    op.add_column(
        "plans", sa.Column("may_have_moved", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_index("plans_in_doubt", "plans", ["scope", "owner", "likeness", "may_have_moved"])
    op.add_column("charges", sa.Column("block_time", sa.BigInteger))
    op.create_table(
        "calls",
        sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), nullable=False, index=True),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("deadline", sa.BigInteger),
    )
    op.create_index("calls_by_key", "calls", ["scope", "owner", "key", "plan_id"])
    op.create_index("calls_by_deadline", "calls", ["scope", "owner", "deadline", "plan_id"])
    # An envelope that is still live is now searched for without being asked about.
    op.execute(
        sa.text("UPDATE plans SET watched = TRUE WHERE unsigned_until > :now").bindparams(
            now=int(time.time())
        )
    )
    # The empty key matches any call, until the plan is next stored and its own keys replace it.
    op.execute(
        sa.text(
            "INSERT INTO calls (plan_id, scope, owner, key) "
            "SELECT id, scope, owner, '' FROM plans WHERE watched OR changed_at > :since"
        ).bindparams(since=int(time.time()) - PLAN_SECONDS)
    )
