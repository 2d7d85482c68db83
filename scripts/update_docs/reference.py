"""The tool reference: each tool as the server lists it, with a call that was really made."""

from typing import Any

from mcp.types import Tool

from scripts.update_docs.excerpts import excerpt
from scripts.update_docs.stories import Recording

DRAFT = "status summary warnings"
REPORT = "status outcome message"
# Every tool has a place here, with the fields that its example shows. An empty string shows all.
SECTIONS = {
    "Linking a wallet": {
        "wallet_status": "owner wallets receivers url nonce mode chains console_url",
        "wallet_connect": "",
        "wallet_await_connection": "",
    },
    "Reading": {
        "list_vaults": "vaults.0 omitted",
        "get_vault": "symbol apy destinations.0 tokens.0",
        "get_positions": "positions.symbol positions.staked_shares positions.usd total.complete",
        "get_history": "events.kind events.at events.shares events.assets complete coverage",
        "get_earnings": "total.closing_usd positions.money_in positions.yield price_sources gaps",
        "checkup": "summary needs_attention items.code items.message items.next_action",
        "quote_cash_out": "speed typical_seconds debit fees least_received affordable",
        "policy_status": "profile limits.plan_cap_usd limits.daily_budget_usd budget breaker_open",
        "tx_status": "status transaction",
    },
    "Preparing a plan": {
        "prepare_deposit": DRAFT,
        "prepare_withdraw": DRAFT,
        "prepare_move": "status summary warnings.code comparison.exit_cost comparison.summary",
        "prepare_stake": DRAFT,
        "prepare_unstake": DRAFT,
        "prepare_claim": DRAFT,
        "prepare_revoke": DRAFT,
        "prepare_send": DRAFT,
        "prepare_swap": DRAFT,
        "prepare_cash_out": f"{DRAFT} breakdown.debit breakdown.least_received",
    },
    "Signing and following a plan": {
        "group_plans": "",
        "request_signature": "",
        "await_signature": f"{REPORT} steps.description steps.state final",
        "plan_status": REPORT,
        "report_hashes": f"{REPORT} unverified",
        "list_plans": "",
        "cancel_plan": f"{REPORT} warnings",
    },
    "Watching": {
        "set_watch": "",
        "list_watches": "watches.summary watches.paused watching",
        "delete_watch": "summary",
    },
    "Polymarket": {
        "search_markets": "markets.0",
        "get_market": "question outcome book.bids.0 book.asks.0 book.tick fee quality",
        "get_market_account": "trading_wallet cash positions.0 open_orders.0",
        "find_traders": "traders.0 sample",
        "get_trader": "name record trades.sample",
        "scan_markets": "arbitrage.0 sample",
        "paper_order": "paper message fill paper_cash paper_positions.0",
        "prepare_market_transfer": DRAFT,
        "prepare_order": "status summary warnings.code warnings.level order",
        "prepare_cancel_orders": DRAFT,
        "prepare_outcome_action": "status summary warnings.code warnings.level",
    },
    "Paid research": {"prepare_purchase": DRAFT},
    "Idea markets": {
        "search_ideas": "ideas.0.market ideas.0.untrusted_text ideas.0.chain more",
        "get_idea": "chain your_votes notes",
        "prepare_vote": "status summary warnings.code warnings.level",
        "prepare_idea_claim": DRAFT,
        "prepare_pitch": f"{DRAFT} details",
        "prepare_pnl_username": DRAFT,
    },
    "Privacy pool": {
        "prepare_shield": "status summary warnings.code warnings.level",
        "prepare_unshield": "status summary fees.name fees.amount",
    },
}
VENUES = {
    "Polymarket": "polymarket",
    "Paid research": "x402",
    "Idea markets": "pnl",
    "Privacy pool": "strk20",
}
# A result that has all the fields of one of these tools is named, and not listed again.
SHARED = {
    "prepare_deposit": "an [envelope](tools.md#the-envelope)",
    "plan_status": "a [report](tools.md#the-report)",
}


def reference(recording: Recording) -> str:
    tools = {tool.name: tool for tool in recording.tools}
    placed = {name for section in SECTIONS.values() for name in section}
    if differing := placed ^ tools.keys():
        raise KeyError(f"Give each tool a place in SECTIONS and a call in stories.py: {differing}")
    parts = ["| To do this | Use |\n|---|---|"]
    for title, section in SECTIONS.items():
        parts[0] += f"\n| {title} | {', '.join(f'[`{name}`](#{name})' for name in section)} |"
        parts.append(f"## {title}")
        for name, shown in section.items():
            tool = tools[name]
            parts += [
                f"### {name}",
                " ".join((tool.description or "").split()) + _needs(name, recording),
                _arguments(tool),
                _returns(tool, tools),
                excerpt(recording.calls[name], shown.split()),
            ]
    return "\n\n".join(parts)


def _needs(name: str, recording: Recording) -> str:
    needs = [] if name in recording.in_read_mode else ["write mode"]
    if name not in recording.by_default:
        needs += [f"the `{it}` venue" for title, it in VENUES.items() if name in SECTIONS[title]]
    return f" *Needs {' and '.join(needs)}.*" if needs else ""


def _arguments(tool: Tool) -> str:
    required = tool.input_schema.get("required", ())
    rows = [
        f"| `{name}` | {schema['type']}{', required' * (name in required)} | {_meaning(schema)} |"
        for name, schema in tool.input_schema.get("properties", {}).items()
    ]
    header = ["| Argument | Type | Meaning |", "|---|---|---|"]
    return "\n".join(header + rows) if rows else "It takes no arguments."


def _meaning(schema: dict[str, Any]) -> str:
    notes = [schema["description"]] if "description" in schema else []
    if "enum" in schema:
        notes.append("One of " + ", ".join(f"`{each}`" for each in schema["enum"]))
    if "maximum" in schema:
        notes.append(f"From {schema['minimum']} to {schema['maximum']}")
    if "default" in schema:
        notes.append(f"Default: `{str(schema['default']).lower()}`")
    return ". ".join(notes)


def _returns(tool: Tool, tools: dict[str, Tool]) -> str:
    fields = _fields(tool)
    for model, words in SHARED.items():
        if set(shared := _fields(tools[model])) <= set(fields):
            more = _listed([name for name in fields if name not in shared])
            return f"It returns {words}{more and f', with {more}'}."
    return f"It returns {_listed(fields)}."


def _fields(tool: Tool) -> list[str]:
    assert tool.output_schema, f"{tool.name} has no output schema"
    return list(tool.output_schema["anyOf"][0]["properties"])


def _listed(names: list[str]) -> str:
    return " and ".join(", ".join(f"`{name}`" for name in names).rsplit(", ", 1))
