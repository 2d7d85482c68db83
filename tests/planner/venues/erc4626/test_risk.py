"""The risk facts of each kind of vault, against what the chain really does."""

import pytest

from planner.products.vaults.reads.scan import survey
from planner.products.vaults.risk import Liquidity, read_liquidity
from sandbox.node import RpcError
from tests.planner.venues.autopools.envelopes import hold_shares
from tests.planner.venues.erc4626.makers import SEEDED, USDC, listing, makers_vault, troubled_vault
from tests.planner.venues.erc4626.plain_vaults import held_vault
from tests.support.accounts.safe import Safe

DAY = 86_400


async def risk_of(agent, vault):
    return (await agent.call("get_vault", chain=31337, vault=vault))["risk"]


def raw(fact):
    return int(fact["value"].get("amount", fact["value"])["raw"])


async def test_a_metamorpho_vault_in_trouble(agent, chain):
    vault = troubled_vault(chain)
    vault.liquidity = SEEDED
    risk = await risk_of(agent, vault.address)
    assert [(it["role"], it["address"], it["held_by"]) for it in risk["controllers"]["value"]] == [
        ("owner", chain.deployer, "single_key"),
        ("curator", chain.stranger, "single_key"),
        ("guardian", chain.addresses.router, "contract"),
    ]
    assert (risk["kind"], risk["timelock_seconds"]["value"]) == ("Morpho Vault V1", 3 * DAY)
    assert (raw(risk["size"]), raw(risk["bad_debt"])) == (SEEDED, 25_000 * USDC)
    fall = risk["worst_fall"]
    assert (fall["value"]["percent"], fall["value"]["over_days"]) == ("2.5", 60)
    assert (fall["source"], risk["age"]["value"]["days"]) == ("Morpho's API", 400)
    assert [it["level"] for it in risk["makers_warnings"]["value"]] == ["red", "yellow"]

    # The chain wins over the API, and is right to the unit.
    assert risk["can_leave_now"]["source"] == "the chain"
    free, leave = raw(risk["can_leave_now"]), "withdraw(uint256,address,address)"
    assert chain.call(vault.address, leave, free, chain.deployer, chain.deployer) > 0
    with pytest.raises(RpcError):
        chain.call(vault.address, leave, free + 1, chain.deployer, chain.deployer)

    cover = 25_001 * USDC
    chain.send(chain.addresses.usdc, "mint(address,uint256)", chain.deployer, cover)
    chain.send(chain.addresses.usdc, "approve(address,uint256)", vault.address, cover)
    chain.send(vault.address, "deposit(uint256,address)", cover, f"0x{1:040x}")
    assert raw((await risk_of(agent, vault.address))["bad_debt"]) == 0


async def test_a_safe_is_told_from_a_single_key(agent, chain):
    vault, safe = makers_vault(chain, "morpho_v1").address, Safe(chain).address
    chain.send(vault, "setRoles(address,address)", safe, f"0x{0:040x}")
    _, curator = (await risk_of(agent, vault))["controllers"]["value"]
    needed = chain.call(safe, "getThreshold()")
    assert (curator["held_by"], curator["signatures"]) == ("multisig", needed)


async def test_a_vault_v2_has_a_delay_for_each_change_and_can_bar_an_exit(agent, chain):
    vault = makers_vault(chain, "morpho_v2", liquidity=10**30).address
    hold_shares(chain, 100 * USDC, vault)
    chain.send(vault, "allocate(address,uint256)", chain.stranger, SEEDED - 900 * USDC)
    for change, delay, for_good in (
        ("addAdapter(address)", 0, True),
        ("increaseAbsoluteCap(bytes,uint256)", 7 * DAY, False),
        ("increaseRelativeCap(bytes,uint256)", 2 * DAY, False),
    ):
        chain.send(vault, "setTimelock(string,uint256,bool)", change, delay, for_good)
    risk = await risk_of(agent, vault)
    assert (risk["timelock_seconds"]["value"], risk["bad_debt"]["value"]) == (2 * DAY, None)
    cash = risk["can_leave_now"]
    assert (cash["source"], raw(cash)) == ("Morpho's API", raw(risk["size"]))
    assert raw(risk["wallet_can_withdraw"]) == pytest.approx(100 * USDC, abs=2)

    chain.send(vault, "setSendSharesGate(address)", chain.addresses.router)
    risk = await risk_of(agent, vault)
    assert raw(risk["wallet_can_withdraw"]) == 0
    assert risk["controllers"]["value"][-1]["role"] == "gate on shares that leave"


async def test_a_yearn_vault_counts_what_its_strategies_can_free(agent, chain):
    vault = makers_vault(chain, "yearn", listed=False).address
    lender = chain.add_vault("LendingVault", chain.addresses.usdc, "lender")
    chain.send(vault, "allocate(address,uint256)", lender, 1_000_000 * USDC)
    chain.send(lender, "lend(uint256,uint256)", 5_000 * USDC, 1)
    chain.send(vault, "shutDown()")
    chain.send(vault, "setAccountant(address)", chain.addresses.router)
    risk = await risk_of(agent, vault)
    assert (raw(risk["can_leave_now"]), risk["timelock_seconds"]["value"]) == (48_700 * USDC, 0)
    assert [it["text"] for it in risk["makers_warnings"]["value"]] == ["shut down", "retired"]
    fees = risk["fees"]
    assert (fees["source"], fees["value"]["performance_percent"]) == ("Yearn's API", "20")


async def test_what_a_plain_vault_does_not_say_is_unknown_and_a_loss_shows(agent, chain):
    risk = await risk_of(agent, "sbVault")
    facts = {name: fact for name, fact in risk.items() if name != "kind"}
    known = {name for name, fact in facts.items() if fact["value"] is not None}
    assert known == {"size", "wallet_can_withdraw"}
    assert all(fact.get("source" if name in known else "reason") for name, fact in facts.items())

    chain.move_price(chain.addresses.vault, -300)
    fall = (await risk_of(agent, "sbVault"))["worst_fall"]
    assert float(fall["value"]["percent"]) == pytest.approx(3, abs=0.011)
    silent = await risk_of(agent, held_vault(chain, "ZeroMaxVault"))
    assert silent["wallet_can_withdraw"]["value"] is None


async def test_an_autopool_gives_its_idle_cash_and_its_shutdown(agent, chain):
    pool = chain.addresses.usd_pool
    chain.deploy_capital(pool, 1_000, 0)
    chain.send(pool, "shutdown(uint8)", 2)
    risk = await risk_of(agent, "sbUSD")
    assert (raw(risk["can_leave_now"]), risk["controllers"]["value"]) == (SEEDED // 10, None)
    assert risk["makers_warnings"]["value"][0]["text"] == "shut down after an exploit"
    chain.send(pool, "setPaused(bool)", True)
    assert raw((await risk_of(agent, "sbUSD"))["can_leave_now"]) == 0


async def test_liquidity_is_one_request_a_venue(start_agent, world, tmp_path, chain, new_proxy):
    vaults = [makers_vault(chain, design) for design in ("morpho_v1", "morpho_v2", "yearn")]
    proxy, config = new_proxy(), listing(world, tmp_path, *vaults)
    agent = await start_agent(WETINK_CONFIG=config, WETINK_RPC_31337=proxy.url)
    context = agent.tool_context.context
    node, held = context.node(31337), {}
    for each in (await survey(context, [node.chain])).found:
        held.setdefault(each.venue, []).append(each.state.tokens)
    await read_liquidity(node, held, chain.deployer)

    markets = chain.call(vaults[0].address, "MORPHO()", returns="address")
    first = chain.call(vaults[0].address, "withdrawQueue(uint256)", 0, returns="bytes32")
    chain.send(
        markets, "borrow(address,bytes32,uint128)", chain.addresses.usdc, first, 100_000 * USDC
    )
    before = len(proxy.seen)
    found = await read_liquidity(node, held, chain.deployer)
    assert (len(proxy.seen) - before, chain.services.requests) == (2, [])
    assert found[vaults[0].address] == Liquidity(43_700 * USDC, 43_700 * USDC)
    assert (len(found), found[chain.addresses.vault].vault) == (6, None)
