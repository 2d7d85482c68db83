"""Proof, by calling, that a tool still takes a released type that its schema no longer shows."""

import re

from mcp import Client

from planner.tools.server import build_server
from scripts.freeze_release.surface import tool_context_for
from tests.planner.venues.polymarket.stories import done, funded, order
from tests.releases.growth import unadvertised
from tests.support.stories import approve_ahead, pass_time

# No whole number is a price, so the most that can be shown is that it is read as one.
MEANT_REFUSALS = ("invalid_price",)


async def working_calls(polymarket, agent):
    """For each tool, calls in the advertised types. Between them they give each argument that once
    took a number or text, and leave out each that once took null."""
    chain = polymarket.chain
    here = {"chain": str(chain.chain_id)}
    pool, move = here | {"vault": "sbUSD"}, here | {"from_vault": "sbUSD", "to_vault": "sbVault"}
    for stake in (True, False):
        plan = await agent.deposit("100", **here, stake=stake)
        await (await agent.caller(plan)).sign_all(chain)
        await agent.status(plan)
    funded(polymarket)
    split = {"market": "rain", "action": "split", "amount": "7"}
    await done(agent, chain, "prepare_outcome_action", **split)
    sent = approve_ahead(chain)
    pass_time(chain, 3600)
    cash_out = here | {"to_chain": here["chain"], "receiver": chain.stranger}
    to_owner = here | {"to_chain": here["chain"], "from_vault": "sbUSD"}
    cash_outs = [cash_out | {"amount": "7"}, to_owner | {"receive": "7"}]
    return {
        "list_vaults": [here, {}],
        "get_vault": [pool],
        "get_positions": [here, {}],
        "get_history": [here, {}],
        "tx_status": [here | {"hash": sent}],
        "quote_cash_out": cash_outs,
        "prepare_cash_out": cash_outs,
        "prepare_deposit": [pool | {"amount": "7"}],
        "prepare_withdraw": [pool | {"amount": "7"}, pool | {"shares": "7"}],
        "prepare_move": [move | {"amount": "7"}, move | {"shares": "7"}],
        "prepare_stake": [pool | {"shares": "7"}],
        "prepare_unstake": [pool | {"shares": "7"}],
        "prepare_claim": [here],
        "prepare_revoke": [here],
        "report_hashes": [{"plan_id": plan["plan_id"], "hashes": [sent]}],
        "list_plans": [{}],
        "search_markets": [{"text": "2027"}, {}],
        "get_market": [{"market": "501"}],
        "prepare_order": [
            order(amount="7"),
            order(shares="7", price="0.25"),
            order(shares="7", price="1"),
        ],
        "prepare_cancel_orders": [{"order_ids": ["0x" + "11" * 32]}, {"all": True}],
        "prepare_market_transfer": [{"direction": "cash_out", "amount": "7"}],
        "prepare_outcome_action": [split, {"market": "rain", "action": "merge"}],
    }


async def widen_by_calling(settings, owner, calls, released, advertised):
    """Both map a tool's name to its input schema. Returns `advertised`, with what was proven."""
    offered = calls.keys() & released.keys() & advertised.keys()
    if all(released[tool] == advertised[tool] for tool in offered):
        return {}
    async with (
        tool_context_for(settings) as tool_context,
        Client(build_server(tool_context)) as client,
    ):
        await tool_context.context.key_values.set("owner", owner)
        common = {"owner": owner}
        # A server for strangers shows no plan but its own.
        if "prepare_deposit" in advertised:
            deposit = _offered(common | calls["prepare_deposit"][0], advertised["prepare_deposit"])
            plan = await client.call_tool("prepare_deposit", deposit)
            common["plan_id"] = plan.structured_content["plan_id"]
        return {
            tool: await as_proven(
                client, tool, [it | common for it in calls[tool]], released[tool], advertised[tool]
            )
            for tool in offered
        }


async def as_proven(client, tool, examples, released, advertised):
    """`advertised`, with each released type that gave the same outcome as the advertised one."""
    wanted, shown = unadvertised(released, advertised), dict(advertised["properties"])
    for example in (_offered(each, advertised) for each in examples):
        expected = await _outcome(client, tool, example)
        assert expected[0] != "code" or expected[1] in MEANT_REFUSALS, (tool, expected)
        for kinds in (("integer", "string", "null"), ("number",)):
            spelt = {
                (name, kind): value
                for name, kind in wanted
                if kind in kinds
                for value in _spellings(example.get(name), kind)
            }
            call = example | {name: value for (name, _), value in spelt.items()}
            if spelt and await _outcome(client, tool, call) == expected:
                for name, kind in spelt:
                    shown[name] = {"anyOf": [shown[name], wanted.pop((name, kind))]}
    return advertised | {"properties": shown}


def _offered(arguments, schema):
    return {name: value for name, value in arguments.items() if name in schema["properties"]}


def _spellings(value, kind):
    """The same value as another JSON type, if it has one."""
    if kind == "null" and value is None:
        yield None
    elif kind == "string" and isinstance(value, list):
        yield " ".join(value)
    elif kind == "integer" and re.fullmatch(r"\d+", str(value)):
        yield int(value)
    elif kind == "number" and re.fullmatch(r"[\d.]+", str(value)):
        yield float(value)


async def _outcome(client, tool, arguments):
    """What the tool understood, less the ids and times that differ from call to call."""
    result = (await client.call_tool(tool, arguments)).structured_content
    telling = next((key for key in ("code", "summary") if key in result), None)
    return (telling, result[telling]) if telling else ("result", result)
