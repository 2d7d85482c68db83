"""A payment in the chain's own coin leaves no log. It is still proven, found, and made once."""

import pytest
from eth_utils import to_hex

from planner.chains.evm.accounts.account_calls import BATCH_V08
from tests.planner.products.send.stories import THREE, asked, got
from tests.planner.venues.autopools.coin_logs import log_coin_transfers
from tests.support.accounts.bundled import Bundled
from tests.support.accounts.delegated import Delegated
from tests.support.accounts.odd import OddAccount
from tests.support.accounts.safe import Safe
from tests.support.accounts.sending import Call
from tests.support.caller import send
from tests.support.public_node import keep_state
from tests.support.stories import pay_stranger, refusal, wait

ALICE, BOB, CAROL = THREE
WEEKS = 14 * 24 * 60 * 60
ROUTES = {
    "7702 batch": (Delegated, lambda a, calls: a.self_batch(calls)),
    "7702 batch that tries": (Delegated, lambda a, calls: a.self_batch(calls, try_mode=True)),
    "sponsored": (Delegated, lambda a, calls: a.redeem(calls, relayer=a.chain.stranger)),
    "4337": (Bundled, lambda a, calls: a.send(calls)),
    "4337 undeployed": (lambda chain: Bundled(chain, deployed=False), lambda a, c: a.send(c)),
    "safe": (Safe, lambda a, calls: a.send(calls)),
    "safe by relay": (Safe, lambda a, calls: a.execute(a.propose(calls), via_relay=True)),
    "safe module": (Safe, lambda a, calls: a.send_from_module(calls)),
}


@pytest.fixture
def pruned(new_proxy, chain):
    proxy = new_proxy()
    keep_state(proxy, chain, 64)
    return proxy


@pytest.fixture
def start_quiet(start_agent):
    """A Wetink that looks only when it is asked, like one that was switched off in between."""

    async def start(**variables):
        agent = await start_agent(**variables)

        async def nothing_due():
            return False

        agent.tool_context.follower.follow_due = nothing_due
        return agent

    return start


def bury(chain):
    chain.rpc("anvil_mine", hex(80))


async def assert_in_doubt(agent, chain, plan, caller, consent):
    assert "cannot tell" in (await agent.status(plan))["message"]
    assert await refusal(caller, "open", **consent) == "search_failed"
    wait(agent, chain, WEEKS)
    for _ in range(2):
        bury(chain)
        assert (await agent.status(plan))["status"] == "unknown"


@pytest.mark.parametrize("token", ["ETH", "USDC"])
@pytest.mark.parametrize("route", ROUTES)
async def test_a_batch_is_found_with_no_hash(start_agent, chain, route, token):
    make, execute = ROUTES[route]
    account = make(chain)
    agent = await start_agent(WETINK_OWNER=account.address)
    plan, _, _, calls = await asked(agent, token)
    execute(account, calls)
    done = await agent.status(plan)
    assert (done["status"], done["warnings"], got(chain, token)) == ("confirmed", [], [1, 2, 3])


async def test_a_rejected_payment_that_was_sent_is_not_asked_for_again(agent, chain):
    _, caller, opened, (call,) = await asked(agent, form="step")
    await caller.answer(opened, state="rejected")
    pay_stranger(chain)
    send(chain, call)
    await agent.tool_context.follower.refresh((await caller.view())["plan_id"])
    assert len(await caller.sign_all(chain)) == 2
    assert got(chain, "ETH") == [1, 2, 3]


@pytest.mark.parametrize("kind", ["key", "safe"])
async def test_other_transfers_prove_nothing_and_raise_no_doubt(start_agent, chain, kind):
    safe = Safe(chain) if kind == "safe" else None
    owner = safe.address if safe else chain.owner
    agent = await start_agent(WETINK_OWNER=owner)
    plan, caller, opened, (call,) = await asked(agent, addresses=[ALICE])
    await caller.answer(opened, state="rejected")
    hashes = [send(chain, call | {"from": chain.stranger})]
    for other in (call | {"to": BOB}, call | {"value": hex(3 * 10**16)}):
        hashes.append(safe.send([other]) if safe else send(chain, other | {"from": owner}))
    assert len((await agent.report(plan, hashes))["unverified"]) == 3
    wait(agent, chain, WEEKS)
    bury(chain)
    assert (await agent.status(plan))["status"] == "expired"


async def test_a_batch_that_ran_nothing_is_not_confirmed(agent, chain, owner):
    """A key with no code takes any calldata, and succeeds."""
    plan, _, _, calls = await asked(agent)
    data = to_hex(BATCH_V08.encode([tuple(Call.of(each)) for each in calls]))
    done = await agent.report(plan, [send(chain, {"from": owner, "to": owner, "data": data})])
    assert (done["outcome"], done["moved"], got(chain, "ETH")) == ("unverified", [], [0, 0, 0])


@pytest.mark.parametrize("logged", [False, True])
async def test_a_payment_that_fails_inside_a_batch(start_agent, new_proxy, chain, logged):
    account, proxy = Delegated(chain), new_proxy()
    if logged:
        log_coin_transfers(proxy, chain)
    agent = await start_agent(WETINK_OWNER=account.address, WETINK_RPC_31337=proxy.url)
    plan, caller, _, calls = await asked(agent)
    chain.rpc("anvil_setCode", BOB, "0x5f5ffd")
    account.self_batch(calls, try_mode=True)
    assert got(chain, "ETH") == [1, 0, 3]
    chain.rpc("anvil_setCode", BOB, "0x")
    assert (await agent.status(plan))["status"] != "confirmed"
    view = await caller.view()
    if logged:
        assert [each["state"] for each in view["payees"]] == ["paid", "unpaid", "paid"]
        assert view["next_step"] == "pay_2"
    else:
        assert (view["unproven"], view["signable"]) == (True, False)


async def test_an_unknown_wrapper_is_seen_by_the_balance(start_agent, chain):
    account = OddAccount(chain)
    agent = await start_agent(WETINK_OWNER=account.address)
    plan, caller, opened, (call,) = await asked(agent, addresses=[ALICE])
    await caller.answer(opened, state="rejected")
    tx_hash = account.send(call)
    # Money that comes in afterwards must not hide it.
    send(chain, {"from": chain.stranger, "to": account.address, "value": hex(10**17)})
    done = await agent.status(plan)
    assert (done["outcome"], done["transactions"][0]["hash"]) == ("unverified", tx_hash)
    assert not (await caller.view())["signable"]


@pytest.mark.parametrize("kind", ["key", "sponsored", "unknown wrapper"])
async def test_without_old_state_it_is_never_absent(start_quiet, pruned, chain, kind):
    account = {"key": lambda _: None, "sponsored": Delegated}.get(kind, OddAccount)(chain)
    owner = account.address if account else chain.owner
    agent = await start_quiet(WETINK_OWNER=owner, WETINK_RPC_31337=pruned.url)
    plan, caller, opened, (call,) = await asked(agent, addresses=[ALICE])
    await caller.answer(opened, state="rejected")
    consent = await caller.consent()
    if kind == "sponsored":
        tx_hash = account.redeem([call], relayer=chain.stranger)
    else:
        tx_hash = account.send(call) if account else send(chain, call | {"from": owner})
    bury(chain)
    await assert_in_doubt(agent, chain, plan, caller, consent)
    if kind == "unknown wrapper":
        pruned.overrides.clear()
        assert (await agent.status(plan))["outcome"] == "unverified"
    else:
        assert (await agent.report(plan, [tx_hash]))["status"] == "confirmed"
    assert got(chain, "ETH", [ALICE]) == [1]


@pytest.mark.parametrize("route", ["safe", "4337"])
async def test_an_account_s_own_log_needs_no_old_state(start_quiet, pruned, chain, route):
    make, execute = ROUTES[route]
    account = make(chain)
    agent = await start_quiet(WETINK_OWNER=account.address, WETINK_RPC_31337=pruned.url)
    plan, _, _, calls = await asked(agent)
    execute(account, calls)
    bury(chain)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_balance_that_stays_the_same_needs_no_old_state(start_quiet, pruned, chain):
    agent = await start_quiet(WETINK_OWNER=Safe(chain).address, WETINK_RPC_31337=pruned.url)
    plan, caller, opened, _ = await asked(agent)
    await caller.answer(opened, state="rejected")
    await agent.status(plan)
    bury(chain)
    assert len((await caller.open(form="batch"))["batch"]["calls"]) == 3


async def test_a_reorg_takes_a_payment_back(agent, chain):
    plan, caller, opened, (call,) = await asked(agent, addresses=[ALICE], form="step")
    before = chain.rpc("evm_snapshot")
    await caller.answer(opened, hash=send(chain, call))
    assert (await agent.status(plan))["status"] == "confirmed"
    chain.rpc("evm_revert", before)
    chain.rpc("anvil_mine", "0x2")
    assert (await agent.status(plan))["moved"] == []
    send(chain, call)
    assert ((await agent.status(plan))["status"], got(chain, "ETH", [ALICE])) == ("confirmed", [1])
