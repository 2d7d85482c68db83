"""Today's schema. A change here needs a migration, and a test holds the two together."""

import sqlalchemy as sa

metadata = sa.MetaData()
ASKED = sa.text("unsigned_until IS NULL")

# A plan is one JSON document; the other columns are copies, kept for look-up.
plans = sa.Table(
    "plans",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("link_token", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("likeness", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    # Whether the background follows it.
    sa.Column("watched", sa.Boolean, nullable=False),
    sa.Column("created_ns", sa.BigInteger, nullable=False),
    sa.Column("changed_at", sa.BigInteger, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
    # Its expiry, while no wallet can hold a request for it and the chain shows nothing of it.
    sa.Column("unsigned_until", sa.BigInteger, index=True),
    sa.Column("document", sa.Text, nullable=False),
    sa.Column("may_have_moved", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("plans_in_doubt", "scope", "owner", "likeness", "may_have_moved"),
    sa.Index("plans_newest", "scope", "created_ns"),
    sa.Index("plans_by_status", "scope", "status", "created_ns", "id"),
    sa.Index("plans_by_owner", "scope", "owner", "status", "created_ns", "id"),
    sa.Index("plans_changed", "scope", "owner", "changed_at"),
    sa.Index("plans_alike", "scope", "owner", "likeness", "status", "changed_at"),
    sa.Index("plans_watched", "watched", "scope", "owner"),
    sa.Index(
        "plans_asked", "scope", "owner", "created_ns", sqlite_where=ASKED, postgresql_where=ASKED
    ),
)

# Who is asking the chain about each plan, and what was last found. See `Look`.
looks = sa.Table(
    "looks",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), primary_key=True),
    sa.Column("began_at", sa.Double, nullable=False),
    sa.Column("busy_until", sa.Double, nullable=False),
    sa.Column("searched_at", sa.Double, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
    sa.Column("answers", sa.Text, nullable=False),
    sa.Column("glance", sa.Text, nullable=False),
    sa.Column("problem", sa.Text),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), nullable=False, index=True),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
)

# The primary key is the rule that one piece of evidence settles one step.
evidence = sa.Table(
    "evidence",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("chain_id", sa.BigInteger, primary_key=True),
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("log_index", sa.BigInteger, primary_key=True),
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), nullable=False, index=True),
)

# Each call that a plan has built, so that a transaction's plans are found without reading all.
calls = sa.Table(
    "calls",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), nullable=False, index=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    # See `call_keys`. It is null for a call that the plan would not claim.
    sa.Column("key", sa.Text),
    sa.Column("deadline", sa.BigInteger),
    sa.Index("calls_by_key", "scope", "owner", "key", "plan_id"),
    sa.Index("calls_by_deadline", "scope", "owner", "deadline", "plan_id"),
)

# What a plan was worth when it was prepared, and when each attempt opened.
appraisals = sa.Table(
    "appraisals",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), primary_key=True),
    sa.Column("attempt_id", sa.Text, primary_key=True),
    sa.Column("document", sa.Text, nullable=False),
)

# Derived from each plan whenever it is saved. A row with no `mined_at` is a reservation.
charges = sa.Table(
    "charges",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("chain_id", sa.BigInteger, nullable=False),
    sa.Column("step_id", sa.Text, nullable=False),
    sa.Column("vault", sa.Text),
    sa.Column("usd", sa.BigInteger),
    sa.Column("counted", sa.Boolean, nullable=False),
    sa.Column("block", sa.BigInteger),
    # When Wetink first saw it mined, and its block's own time.
    sa.Column("mined_at", sa.BigInteger),
    sa.Column("block_time", sa.BigInteger),
    sa.Index("charges_by_time", "scope", "mined_at"),
)

# The plans that reverted on the chain, for the breaker.
failures = sa.Table(
    "failures",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id"), primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("forgiven", sa.Boolean, nullable=False),
    sa.Index("failures_unforgiven", "scope", "forgiven", "at"),
)

plan_groups = sa.Table(
    "plan_groups",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("link_token", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("chain_id", sa.BigInteger, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
)

# A row outlives its plan, or pruning what was never signed would leave a group that looks done.
group_members = sa.Table(
    "group_members",
    metadata,
    sa.Column("group_id", sa.Text, sa.ForeignKey("plan_groups.id"), primary_key=True),
    sa.Column("place", sa.Integer, primary_key=True),
    sa.Column("member_id", sa.Text, nullable=False),
)

connections = sa.Table(
    "connections",
    metadata,
    sa.Column("nonce", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
    sa.Column("address", sa.Text),
    sa.Column("name", sa.Text),
)

# The primary key is the rule that a wallet is in one account. An account's id is its scope.
account_wallets = sa.Table(
    "account_wallets",
    metadata,
    sa.Column("address", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False, index=True),
    # The chain on which a contract wallet signed. It is null for a key.
    sa.Column("signed_on", sa.BigInteger),
)

# The linked wallets, the pages' port and the key that seals what browsers hold.
memory = sa.Table(
    "memory",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

share_prices = sa.Table(
    "share_prices",
    metadata,
    sa.Column("chain_id", sa.BigInteger, primary_key=True),
    sa.Column("vault", sa.Text, primary_key=True),
    sa.Column("hour", sa.BigInteger, primary_key=True),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("block", sa.BigInteger, nullable=False),
    # Too long for any integer column.
    sa.Column("price", sa.Text, nullable=False),
)

# A watch is one JSON document. Whoever raises `version` first has fired it.
watches = sa.Table(
    "watches",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False, index=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("document", sa.Text, nullable=False),
)

# What a watch has had to say. `due_at` is set while something is left to draft or to send.
watch_notices = sa.Table(
    "watch_notices",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("due_at", sa.BigInteger),
    sa.Column("document", sa.Text, nullable=False),
    sa.Index("watch_notices_newest", "scope", "number"),
)

# How far the logs have been searched for one wallet. See `planner.store.ledger`.
ledger_searches = sa.Table(
    "ledger_searches",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("chain_id", sa.BigInteger, primary_key=True),
    sa.Column("holder", sa.Text, primary_key=True),
    sa.Column("document", sa.Text, nullable=False),
)

# What each final transaction did to that wallet's positions.
ledger_records = sa.Table(
    "ledger_records",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("chain_id", sa.BigInteger, primary_key=True),
    sa.Column("holder", sa.Text, primary_key=True),
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("document", sa.Text, nullable=False),
)

# Dollars for one whole token at the time of a transaction. The price is a fraction, as text.
ledger_prices = sa.Table(
    "ledger_prices",
    metadata,
    sa.Column("chain_id", sa.BigInteger, primary_key=True),
    sa.Column("token", sa.Text, primary_key=True),
    sa.Column("at", sa.BigInteger, primary_key=True),
    sa.Column("price", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
)

# An MCP client that has registered itself for OAuth.
oauth_clients = sa.Table(
    "oauth_clients",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # When it registered, or last began a sign-in.
    sa.Column("seen_at", sa.Double, nullable=False, index=True),
    sa.Column("document", sa.Text, nullable=False),
)

# A client's request for access, which waits for a wallet's signature.
oauth_logins = sa.Table(
    "oauth_logins",
    metadata,
    sa.Column("id_hash", sa.Text, primary_key=True),
    sa.Column("began_at", sa.Double, nullable=False, index=True),
    sa.Column("document", sa.Text, nullable=False),
)

# One client's access to one account. Its code and its tokens are stored only as hashes.
oauth_grants = sa.Table(
    "oauth_grants",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scope", sa.Text, nullable=False, index=True),
    sa.Column("address", sa.Text, nullable=False),
    sa.Column("client_id", sa.Text, nullable=False, index=True),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
    sa.Column("document", sa.Text, nullable=False),
    sa.Column("code_hash", sa.Text, nullable=False, unique=True),
    # The rest is null until the code is exchanged. See `Tokens`.
    sa.Column("issued_at", sa.BigInteger),
    sa.Column("access_hash", sa.Text, unique=True),
    sa.Column("family_hash", sa.Text, unique=True),
    sa.Column("refresh_hash", sa.Text),
)
