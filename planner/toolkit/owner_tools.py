"""Which tools act for a wallet, and so take the argument that names one."""

from planner import registry

# With every prepare tool.
NEED_OWNER = (
    "quote_cash_out",
    "checkup",
    "get_earnings",
    *(name for it in registry.built_in() for name in it.owner_tools),
)
READ_ANY_ADDRESS = ("get_positions", "get_history")


def needs_owner(tool: str) -> bool:
    return tool.startswith("prepare_") or tool in NEED_OWNER


def acts_for_owner(tool: str) -> bool:
    return needs_owner(tool) or tool in READ_ANY_ADDRESS
