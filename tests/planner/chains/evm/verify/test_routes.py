"""Every account route, through the makers' own contracts on anvil."""

import pytest

from sandbox.abi import calldata
from tests.support.accounts.bundled import Bundled, bundle
from tests.support.accounts.delegated import Delegated
from tests.support.accounts.odd import OddAccount
from tests.support.accounts.safe import Safe
from tests.support.stories import codes, pass_time, staked

# Each gives an account, and a way to send calls that keeps the receipt's status 1 if they fail.
ROUTES = {
    "7702 self-batch": (Delegated, lambda a, calls, _: a.self_batch(calls, try_mode=True)),
    "delegation": (Delegated, lambda a, calls, _: a.redeem(calls, try_mode=True)),
    "delegation that upgrades": (
        lambda chain: Delegated(chain, upgraded=False),
        lambda a, calls, _: a.redeem(calls, try_mode=True),
    ),
    "sponsored delegation": (
        Delegated,
        lambda a, calls, chain: a.redeem(calls, relayer=chain.stranger, try_mode=True),
    ),
    "4337 v0.6": (lambda chain: Bundled(chain, "0.6"), lambda a, calls, _: a.send(calls)),
    "4337 v0.7": (lambda chain: Bundled(chain, "0.7"), lambda a, calls, _: a.send(calls)),
    "4337 v0.8": (lambda chain: Bundled(chain, "0.8"), lambda a, calls, _: a.send(calls)),
    "4337 undeployed": (
        lambda chain: Bundled(chain, deployed=False),
        lambda a, calls, _: a.send(calls),
    ),
    "safe 1.3.0": (lambda chain: Safe(chain, "1.3.0"), lambda a, calls, _: a.send(calls, 900_000)),
    "safe 1.4.1": (Safe, lambda a, calls, _: a.send(calls, 900_000)),
    "safe by relay": (
        Safe,
        lambda a, calls, _: a.execute(a.propose(calls, safe_tx_gas=900_000), via_relay=True),
    ),
    "safe module": (Safe, lambda a, calls, _: a.send_from_module(calls)),
}
# A failure here does not provably use up an authorisation, so the attempt stays open.
INCONCLUSIVE = {"sponsored delegation", "safe by relay", "safe module"}


async def asked_batch(start_agent, account, **consent):
    agent = await start_agent(WETINK_OWNER=account.address)
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    opened = await caller.open(**{"form": "batch"} | consent)
    return agent, plan, caller, opened


def status_of(chain, tx_hash):
    return chain.rpc("eth_getTransactionReceipt", tx_hash)["status"]


@pytest.mark.parametrize("route", ROUTES)
async def test_an_inner_failure_confirms_nothing_and_a_success_is_found(start_agent, chain, route):
    make, send = ROUTES[route]
    account = make(chain)
    usdc = chain.balance(chain.addresses.usdc, account.address)
    agent, plan, caller, opened = await asked_batch(start_agent, account)
    chain.move_price(chain.addresses.usd_pool, 200)
    failed = send(account, opened["batch"]["calls"], chain)
    assert status_of(chain, failed) == "0x1"
    found = await agent.status(plan)
    reported = await agent.report(plan, [failed])
    assert staked(chain, account.address) == 0
    assert (await caller.view())["terms"] is None
    if route in INCONCLUSIVE:
        assert (reported["status"], reported["outcome"]) == ("awaiting_signature", "unverified")
    else:
        assert found["status"] == reported["status"] == "failed"
        assert "fewer shares than agreed" in found["message"]

    plan = await agent.deposit("999")
    opened = await (await agent.caller(plan)).open(form="batch")
    tx_hash = send(account, opened["batch"]["calls"], chain)
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("confirmed", [])
    assert [each["hash"] for each in result["transactions"]] == [tx_hash]
    assert result["moved"][-1]["actual"]["raw"] == str(staked(chain, account.address))
    assert chain.balance(chain.addresses.usdc, account.address) == usdc - 999_000_000


@pytest.mark.parametrize("route", ["delegation", "4337 v0.7", "safe 1.4.1"])
async def test_steps_wrapped_one_by_one_confirm(start_agent, chain, route):
    make, send = ROUTES[route]
    account = make(chain)
    agent = await start_agent(WETINK_OWNER=account.address)
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    for _ in plan["steps"]:
        opened = await caller.open()
        await caller.answer(opened, hash=send(account, [opened["transaction"]], chain))
    assert [step["state"] for step in (await agent.status(plan))["steps"]] == ["confirmed"] * 2


async def test_a_delegated_key_still_sends_plain_transactions(start_agent, chain):
    account = Delegated(chain)
    agent, plan, _, opened = await asked_batch(start_agent, account)
    approval, deposit = opened["batch"]["calls"]
    account.send_plain(approval)
    assert (await agent.status(plan))["status"] == "awaiting_signature"
    account.send_plain(deposit)
    assert (await agent.status(plan))["status"] == "confirmed"


@pytest.mark.parametrize("price_moves", [False, True])
async def test_gas_paid_in_the_token_is_reported_and_proves_nothing(
    start_agent, chain, price_moves
):
    account = Delegated(chain)
    agent, plan, _, opened = await asked_batch(start_agent, account)
    if price_moves:
        chain.move_price(chain.addresses.usd_pool, 200)
    fee = (chain.addresses.usdc, chain.stranger, 250_000)
    account.redeem(opened["batch"]["calls"], relayer=chain.stranger, try_mode=True, fee=fee)
    result = await agent.status(plan)
    if price_moves:
        assert (result["status"], codes(result)) == ("awaiting_signature", ["setback"])
    else:
        assert (result["status"], codes(result)) == ("confirmed", ["overspent"])
        assert (result["moved"][1]["actual"]["decimal"], result["gas_paid"]["raw"]) == (
            "1000.25",
            "0",
        )


@pytest.mark.parametrize("ours_fails", [False, True])
async def test_a_bundle_with_a_strangers_identical_deposit_settles_only_ours(
    start_agent, chain, ours_fails
):
    ours, theirs = Bundled(chain), Bundled(chain)
    agent, plan, _, opened = await asked_batch(start_agent, ours)
    calls = opened["batch"]["calls"]
    only_theirs = bundle(chain, "0.7", [theirs.operation(calls)])
    assert (await agent.report(plan, [only_theirs]))["outcome"] == "unverified"

    mine = ours.operation(calls[1:] if ours_fails else calls, suffix=b"\x80\x21" * 8)
    bundle(chain, "0.7", [theirs.operation(calls), mine, theirs.operation(calls)])
    result = await agent.report(plan, [ours.operation_hash(mine)])
    assert (result["status"], result["unverified"]) == ("failed" if ours_fails else "confirmed", [])
    assert staked(chain, theirs.address) > 2 * staked(chain, ours.address)
    if not ours_fails:
        amounts = [each["actual"]["raw"] for each in result["moved"][1:]]
        assert amounts == ["1000000000", str(staked(chain, ours.address))]


@pytest.mark.parametrize("version", ["1.3.0", "1.4.1"])
async def test_a_safe_tx_hash_leads_to_the_transaction(start_agent, chain, version):
    safe = Safe(chain, version)
    agent = await start_agent(WETINK_OWNER=safe.address)
    plan = await agent.deposit("1000")
    proposal = safe.propose([{"to": step["to"], "data": step["data"]} for step in plan["steps"]])
    assert (await agent.report(plan, [proposal.safe_tx_hash]))["outcome"] == "unverified"
    tx_hash = safe.execute(proposal)
    result = await agent.report(plan, [proposal.safe_tx_hash])
    assert (result["outcome"], result["transactions"][0]["hash"]) == ("confirmed", tx_hash)


async def test_a_strangers_failed_call_to_the_owners_safe_frees_no_retry(start_agent, chain):
    safe = Safe(chain)
    agent, plan, caller, opened = await asked_batch(start_agent, safe)
    proposal = safe.propose(opened["batch"]["calls"])
    forged = safe.execute(proposal, signed=False)
    hidden = safe.execute(proposal, signed=False, via_relay=True, relay_allows_failure=True)
    assert (status_of(chain, forged), status_of(chain, hidden)) == ("0x0", "0x1")
    await caller.answer(opened, hash=forged)
    result = await agent.report(plan, [forged, hidden])
    assert (result["status"], result["outcome"]) == ("awaiting_signature", "unverified")
    assert (await caller.view())["terms"] is None
    safe.execute(proposal)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_strangers_forged_delegation_frees_no_retry(start_agent, chain):
    account = Delegated(chain)
    agent, plan, caller, opened = await asked_batch(start_agent, account)
    forged = account.try_batch_via_redeem_by_stranger(opened["batch"]["calls"])
    result = await agent.report(plan, [forged])
    assert (result["status"], result["outcome"]) == ("awaiting_signature", "unverified")
    assert (await caller.view())["terms"] is None


async def test_a_safe_file_outlives_the_link(start_agent, chain):
    safe = Safe(chain)
    agent, plan, caller, opened = await asked_batch(
        start_agent, safe, form="safe_file", signing_hours=72
    )
    file = opened["safe_file"]
    assert (file["chainId"], file["meta"]["createdFromSafeAddress"]) == ("31337", safe.address)
    assert "The Safe pays at most 1000 USDC." in file["meta"]["description"]

    two_days = 48 * 60 * 60
    agent.clock.ahead = two_days
    pass_time(chain, two_days)
    waiting = await agent.status(plan)
    assert waiting["status"] == "awaiting_signature"
    assert "with the Safe's signers" in waiting["message"]
    assert not (await caller.view())["signable"]

    safe.send([each | {"value": hex(int(each["value"]))} for each in file["transactions"]])
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_only_a_safe_gets_a_file_or_a_long_deadline(agent, chain):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    refused = await caller.post("open", **await caller.consent(form="safe_file"))
    assert refused.json()["code"] == "not_a_safe"
    await caller.open(form="batch", signing_hours=168)
    (attempt,) = (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts
    assert attempt.lapses_at - attempt.opened_at < 25 * 60


async def test_an_unknown_wrapper_is_reported_and_never_frees_a_retry(start_agent, chain):
    account = OddAccount(chain)
    agent = await start_agent(WETINK_OWNER=account.address)
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    account.send((await caller.open())["transaction"])
    await agent.status(plan)
    opened = await caller.open()
    tx_hash = account.send(opened["transaction"])

    result = await agent.outcome(plan)
    assert (result["status"], result["outcome"]) == ("sent", "unverified")
    assert (codes(result), result["next_action"]) == (["unknown_wrapper"], None)
    assert f"{tx_hash} uses a wrapper" in result["warnings"][0]["message"]
    assert "1000 USDC spent" in result["warnings"][0]["message"]

    pass_time(chain, 3000)
    assert (await agent.status(plan))["status"] == "sent"
    assert not (await caller.view(released=[opened["attempt"]]))["signable"]
    chain.rpc("anvil_mine", hex(64))
    assert (await agent.status(plan))["status"] == "unverified"


async def test_a_reorg_takes_an_unknown_wrapper_back(start_agent, chain):
    account = OddAccount(chain)
    agent, plan, _, opened = await asked_batch(start_agent, account)
    for call in opened["batch"]["calls"]:
        account.send(call)
    assert codes(await agent.status(plan)) == ["unknown_wrapper"]
    chain.rpc("anvil_reorg", 1, [])
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("awaiting_signature", [])


async def test_a_relayed_batch_that_also_pays_someone_never_frees_a_retry(start_agent, chain):
    safe = Safe(chain)
    agent, plan, caller, opened = await asked_batch(start_agent, safe)
    payment = "0x" + calldata("transfer(address,uint256)", chain.stranger, 1_000_000).hex()
    calls = [*opened["batch"]["calls"], {"to": chain.addresses.usdc, "data": payment}]
    safe.execute(safe.propose(calls), via_relay=True)
    pass_time(chain, 3000)
    result = await agent.status(plan)
    assert (result["outcome"], codes(result)) == ("unverified", ["unknown_wrapper"])
    assert not (await caller.view())["signable"]


async def test_two_plans_in_one_transaction_each_get_their_own_amounts(start_agent, chain):
    safe = Safe(chain)
    agent, first, _, opened = await asked_batch(start_agent, safe)
    # The later request must not win the whole transaction.
    agent.clock.ahead = 5
    second = await agent.deposit("500")
    also = await (await agent.caller(second)).open(form="batch")
    safe.send([*opened["batch"]["calls"], *also["batch"]["calls"]])
    results = [await agent.status(plan) for plan in (first, second)]
    assert [each["status"] for each in results] == ["confirmed", "confirmed"]
    assert [each["moved"][1]["actual"]["decimal"] for each in results] == ["1000", "500"]
    assert sum(int(each["moved"][2]["actual"]["raw"]) for each in results) == staked(
        chain, safe.address
    )


async def test_a_fee_alone_does_not_confirm_a_batch_that_did_nothing(start_agent, chain):
    safe = Safe(chain)
    agent, plan, _, opened = await asked_batch(start_agent, safe)
    chain.rpc("anvil_setCode", chain.addresses.router, "0x")
    fee = "0x" + calldata("transfer(address,uint256)", chain.stranger, 3217).hex()
    safe.send([*opened["batch"]["calls"], {"to": chain.addresses.usdc, "data": fee}])
    assert (await agent.status(plan))["status"] == "failed"


async def test_co_signers_are_told_when_no_contract_holds_the_limit(start_agent, chain):
    agent = await start_agent(WETINK_OWNER=Safe(chain).address)
    caller = await agent.caller(await agent.deposit("1000", vault="sbVault"))
    summary = (await caller.open(form="safe_file"))["safe_file"]["meta"]["description"]
    assert "no deadline and no price limit" in summary
    assert "it reverts" not in summary
