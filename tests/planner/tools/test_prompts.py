import re
from typing import get_args

from planner import registry
from planner.core.plan import Status
from planner.tools.instructions import Passages, instructions, skill

NOT_TOOLS = {"next_action", "ssh_command", "plan_id", "from_vault", "awaiting_signature"}
NOT_TOOLS |= {"stop_loss", "take_profit", "price_above", "price_below"}
NOT_TOOLS |= {"market_resolved", "trader_buys", "watch_notices", "untrusted_text"}
NOT_TOOLS |= {"pnl_notification", "idea_resolved", "idea_unclaimed"}


async def text_of(agent, name, **arguments):
    [message] = (await agent.client.get_prompt(name, arguments)).messages
    return message.content.text


async def prompts_of(agent):
    return {prompt.name for prompt in (await agent.client.list_prompts()).prompts}


async def test_the_prompts_the_instructions_and_the_skill_say_the_same(agent):
    assert await prompts_of(agent) == {"deposit", "cash_out", "recover_plan"}
    for name in await prompts_of(agent):
        _, *paragraphs = (await text_of(agent, name)).split("\n\n")
        assert len(paragraphs) >= 3
        assert all(paragraph in skill() for paragraph in paragraphs)
    assert agent.client.instructions in skill()
    assert re.match(r"---\nname: wetink\ndescription: [^:#\n]{1,1024}\n---\n", skill())

    asked = await text_of(agent, "deposit", amount=" 100 ", vault="sb\u202eUSD\n", chain="")
    assert asked.splitlines()[0].endswith('{"amount": "100", "vault": "sbUSD"}')


async def test_every_tool_that_is_taught_exists_and_every_state_has_a_way_out(
    start_agent, pnl, solana, starknet
):
    agent = await start_agent(WETINK_VENUES=",".join(registry.BUILT_IN))
    tools = {tool.name for tool in (await agent.client.list_tools()).tools}
    taught = skill() + instructions("write", hosted=True, anonymous=True)
    assert set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", taught)) - tools == NOT_TOOLS
    assert [state for state in get_args(Status) if f'"{state}"' not in Passages().recover()] == []


async def test_read_mode_offers_no_prompt_that_prepares(start_agent):
    assert await prompts_of(await start_agent(WETINK_MODE="read")) == {"recover_plan"}


def test_a_hosted_server_teaches_its_own_way():
    local, hosted = instructions("write"), instructions("write", hosted=True)
    for words in ("ssh_command", "wallet_status", "`wallet`"):
        assert (words in local, words in hosted) == (True, False)
    for words in ("`owner`", "Nothing is remembered"):
        assert (words in local, words in hosted) == (False, True)
    for taught in (local, hosted):
        assert "`url` that it returned" in taught
        assert "request_signature" not in taught

    assert "pay only its owner" not in hosted
    assert "pay only its owner" in instructions("write", hosted=True, anonymous=True)
    strangers = Passages(hosted=True, anonymous=True)
    assert "pay only its owner" in strangers.cash_out()
    assert "list_plans" in Passages(hosted=True).recover()
    assert "list_plans" not in strangers.basics() + strangers.recover()
