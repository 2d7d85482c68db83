"""`wetink receivers`, beside a server that keeps running."""

from tests.planner.policy.receivers.stories import Console, by_node
from tests.planner.policy.receivers.test_rule import FRIEND
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, levels, sign
from tests.wetink.command import run


async def test_a_receiver_is_saved_paid_and_removed_with_no_restart(agent, chain, environment):
    async def receivers(*arguments):
        return await run("receivers", *arguments, environment=environment)

    hold_shares(chain, 100 * USDC)
    terms = ("--chain", "31337", "--token", "usdc", "--least", "2.5")
    status, out, errors = await receivers("add", "My Kraken", chain.stranger.lower(), *terms)
    assert (status, errors, chain.stranger in out) == (0, "", True)
    _, listed, _ = await receivers("list")
    for words in ("My Kraken", chain.stranger, "at least 2.5 USDC", "first day"):
        assert words in listed

    before = chain.balance(chain.addresses.usdc, chain.stranger)
    plan = await agent.withdraw(amount="10", receiver="my kraken")
    assert levels(plan) == {"receiver_new": "review"}
    await sign(agent, chain, plan)
    assert chain.balance(chain.addresses.usdc, chain.stranger) - before == 10 * USDC

    status, out, errors = await receivers("remove", "my krakn")
    assert (status, out, 'Did you mean "My Kraken"?' in errors) == (1, "", True)
    assert (await receivers("remove", "MY KRAKEN"))[0] == 0
    plan = await agent.withdraw(amount="11", receiver=chain.stranger)
    assert levels(plan) == {"receiver_not_owner": "review"}


async def test_what_a_wallet_signed_for_is_listed_with_it_and_removed(agent, chain, environment):
    async def receivers(*arguments):
        return await run("receivers", *arguments, environment=environment)

    await (await Console.of(agent)).change(by_node(chain), chain.owner, "Ann", chain.stranger)
    _, added, _ = await receivers("add", "ann", FRIEND, "--chain", "31337")
    assert f'No longer in use: "Ann": {chain.stranger}' in added
    _, terminal, signed = (await receivers("list"))[1].splitlines()
    assert terminal.endswith("every wallet")
    assert signed.endswith(f"{chain.owner} (main) (not in use)")
    assert chain.stranger in (await receivers("remove", "ann", "--wallet", "main"))[1]
    assert [each.address for each in await agent.tool_context.context.receivers.all()] == [FRIEND]
