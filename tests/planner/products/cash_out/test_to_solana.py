"""From an EVM chain to a wallet on Solana, where a burn for the wrong address is lost for good."""

import pytest
from solders.account import Account
from solders.system_program import TransferParams
from solders.system_program import transfer as pay_sol

from planner.chains.solana import CHAIN_ID
from planner.products.saved_receivers import save_receiver
from planner.venues.cctp.burn import Burn
from planner.venues.cctp.destination import Recipient
from planner.venues.cctp.destinations.solana import recipient
from planner.venues.cctp.tracking import STALL_SECONDS
from sandbox.solana import addresses
from sandbox.solana.addresses import PLAY_ADDRESS, key, named, token_address
from sandbox.solana.circle import MESSENGER, nonce_address
from sandbox.world import start_sandbox
from tests.planner.policy.receivers.stories import link_wallet
from tests.planner.products.cash_out.stories import USDC, adds_up, invest, journey, raw
from tests.support.agent import in_process_agent
from tests.support.caller import send
from tests.support.stories import codes, spending
from tests.support.worlds import keep_services_on_loopback, variables_for
from webapp import console_plans

ANN, MINT = PLAY_ADDRESS, str(addresses.USDC)
ROUTE = {"chain": 31337, "to_chain": "solana", "receiver": "Ann"}
FEES, SETUP = 65_000 + 6_500 + 209_052, 180_000
# Circle's SDK makes these for that wallet.
ACCOUNT = "2bc90238686902c261f364c614f1ecab4ff3e05f581a1c08053fc753d34de76c"
HOOK = (
    "636374702d666f7277617264000000000000000000000000000000000000002101"
    "8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c"
)


@pytest.fixture
async def payer(agent, circle, iris):
    iris.stage_seconds = 0
    await save_receiver(agent.tool_context.context, "Ann", ANN, "solana")
    return agent


@pytest.fixture
def iris(chain):
    return chain.services.bridge


async def cash_out(agent, **changes):
    return await agent.call("prepare_cash_out", **ROUTE | {"amount": "500"} | changes)


async def signed(agent, chain, plan):
    await (await agent.caller(plan)).sign_all(chain)
    return await agent.status(plan)


def halts(plan):
    return [(it["code"], it["message"]) for it in plan["warnings"] if it["level"] == "halt"]


async def test_it_opens_the_receivers_account_and_then_costs_less(payer, chain, solana):
    spent, plan = spending(chain), await cash_out(payer)
    assert sorted(codes(plan)) == ["mint_not_credited", "no_gas_on_arrival", "receiver_new"]
    assert adds_up(plan["breakdown"])
    assert plan["alternative"] is None

    report = await signed(payer, chain, plan)
    (transfer,) = chain.services.bridge.transfers.values()
    assert (transfer.emitted[184:216].hex(), transfer.emitted[376:].hex()) == (ACCOUNT, HOOK)
    assert (report["status"], journey(report)) == ("confirmed", ["burned", "attested", "minted"])
    arrived = 500 * USDC - FEES - SETUP
    assert (spent(), solana.token_balance(ANN), solana.balance(ANN)) == (500 * USDC, arrived, 0)
    assert raw(report["moved"][-1]["actual"]) == arrived
    last = report["transactions"][-1]
    assert (last["chain_id"], last["hash"]) == (CHAIN_ID, transfer.forward_hash)

    quote = await payer.call("quote_cash_out", **ROUTE, amount="500")
    assert raw(quote["least_received"]) == 500 * USDC - FEES


@pytest.mark.parametrize(
    ("vault", "amount"), [(None, "120"), (None, "50%"), ("sbUSD", "120"), ("sbETH", "120")]
)
async def test_a_payment_across_gives_the_receiver_its_amount(payer, chain, solana, vault, amount):
    if vault:
        deposit = await payer.deposit("1" if vault == "sbETH" else "1000", vault=vault)
        assert (await signed(payer, chain, deposit))["status"] == "confirmed"
    spent, held = spending(chain), chain.balance(chain.addresses.usdc, chain.owner)
    source = {"from_vault": vault} if vault else {}
    plan = await payer.call("prepare_send", **ROUTE, token="USDC", amount=amount, **source)
    assert ANN in plan["summary"]
    report = await signed(payer, chain, plan)
    assert report["status"] == "confirmed"
    assert solana.token_balance(ANN) == raw(report["moved"][-1]["actual"])
    if amount == "50%":
        assert spent() == held // 2
    else:
        assert solana.token_balance(ANN) == 120 * USDC
        assert (spent() <= 0) == bool(vault)


async def test_what_cannot_cross_is_refused_with_its_cause(payer, chain):
    async def refused(tool, **arguments):
        error = await payer.refused(tool, **{"chain": 31337, "to_chain": "solana"} | arguments)
        return error["code"], error["message"]

    code, message = await refused("prepare_cash_out", amount="5")
    assert (code, "needs a receiver" in message) == ("invalid_argument", True)
    assert (await refused("quote_cash_out", receiver=chain.owner))[0] == "invalid_address"
    assert (await refused("quote_cash_out", to_chain=31337, receiver="Ann"))[0] == "invalid_address"
    two = [{"receiver": it, "amount": "5"} for it in ("Ann", named("Bo"))]
    assert (await refused("prepare_send", token="USDC", payments=two))[0] == "too_many_payments"
    one = {"receiver": "Ann", "amount": "5"}
    assert (await refused("prepare_send", token="SOL", **one))[0] == "token_not_supported"
    back = {"chain": "solana", "to_chain": 31337} | one
    assert (await refused("prepare_cash_out", **back))[0] == "chain_not_supported"
    assert (await refused("prepare_send", token="USDC", **back))[0] == "chain_not_supported"


async def test_a_linked_wallet_on_solana_must_still_be_saved(start_agent, chain, circle):
    agent = await start_agent(WETINK_OWNER="")
    await link_wallet(agent, chain.owner)
    await link_wallet(agent, ANN)
    ((code, message),) = halts(await cash_out(agent, receiver="solana"))
    assert (code, "does not show whose it is" in message) == ("receiver_not_saved", True)


async def test_only_a_wallet_with_a_sound_account_is_paid(payer, solana):
    solana.mint_usdc(bo := named("Bo"), 1)
    unsafe = {
        token_address(bo): "a token account",
        MINT: "mint",
        addresses.TOKEN: "a program",
        token_address(ANN): "No key can sign",
    }
    for address, words in unsafe.items():
        said = dict(halts(await cash_out(payer, receiver=str(address))))
        assert words in said["receiver_unsafe"]

    solana.set_account(token_address(ANN), solana.token_account(bo, 0))
    assert "someone else" in dict(halts(await cash_out(payer)))["receiver_unsafe"]
    sound = solana.token_account(ANN, 0)
    frozen = sound.data[:108] + b"\2" + sound.data[109:]
    solana.set_account(token_address(ANN), Account(sound.lamports, frozen, sound.owner))
    assert "frozen" in dict(halts(await cash_out(payer)))["blocklisted"]

    # SOL that someone has sent to its address does not open it.
    solana.set_account(token_address(ANN), None)
    solana.fund(token_address(ANN), 10**7)
    plan = await cash_out(payer)
    assert (halts(plan), raw(plan["breakdown"]["least_received"])) == (
        [],
        500 * USDC - FEES - SETUP,
    )


async def test_a_wrong_derivation_is_caught_by_each_check(payer, solana, monkeypatch):
    wallet = bytes(key(ANN))
    wrong = Recipient(bytes(token_address(named("Bo"))), recipient.HOOK + wallet)
    monkeypatch.setattr(recipient, "recipient_of", lambda *_: wrong)
    error = await payer.refused("prepare_cash_out", **ROUTE, amount="500")
    assert "would not pay" in error["message"]

    monkeypatch.setattr(recipient, "wallet_paid", lambda *_: ANN)
    assert "does not take" in dict(halts(await cash_out(payer)))["receiver_unsafe"]
    solana.mint_usdc(named("Bo"), 1)
    assert "someone else" in dict(halts(await cash_out(payer)))["receiver_unsafe"]


async def test_a_confirmation_that_could_not_be_had_is_said(payer, solana, circle):
    solana.set_account(circle.forwarder, None)
    assert "account_unconfirmed" in codes(await cash_out(payer))


async def test_a_bridge_that_would_not_deliver_halts(payer, chain, solana, circle):
    async def halt():
        return " ".join(" ".join(each) for each in halts(await cash_out(payer)))

    circle.keep_in_custody(100 * USDC)
    assert "over_mint_limit" in await halt()
    circle.pause()
    assert "paused its bridge on Solana" in await halt()
    chain.cctp.lead_to(circle.id, bytes(key(named("another program"))))
    assert "does not lead to Solana" in await halt()
    for address, _ in solana.owned_by(MESSENGER):
        solana.set_account(address, None)
    assert "does not mint its USDC" in await halt()


async def test_a_burn_for_the_wallet_itself_is_lost(payer, chain, solana, iris):
    """What the checks are for."""
    at, wallet = chain.addresses, bytes(key(ANN))
    chain.send(at.usdc, "approve(address,uint256)", at.messenger, 5 * USDC, sender=chain.owner)
    burn = Burn(5 * USDC, 5, wallet, at.usdc, bytes(32), USDC, 1000, recipient.HOOK + wallet)
    spent, call = spending(chain), {"to": at.messenger, "data": "0x" + burn.encode().hex()}
    (transfer,) = iris.burns_in(chain.cctp, send(chain, {"from": chain.owner} | call))
    iris.advance(transfer)
    assert (transfer.forward_state, spent(), solana.token_balance(ANN)) == ("FAILED", 5 * USDC, 0)


async def test_a_failed_delivery_is_told_truly_and_still_followed(payer, chain, solana, iris):
    iris.forwarding, iris.expiry_blocks = "fails", 1_000
    plan = await cash_out(payer)
    group = await payer.call("group_plans", plan_ids=[plan["plan_id"]])
    caller = await payer.caller(plan)
    burn_hash = (await caller.sign_all(chain))[-1]
    report, view = await payer.status(plan), await caller.view()
    assert (report["status"], view["signable"], view["stalled"]) == ("settling", False, True)
    assert "cannot deliver it on Solana" in view["message"]
    assert burn_hash in view["message"]
    assert "on its way" not in view["message"]
    context = payer.tool_context.context
    (row,) = (await console_plans.signed(context))["plans"]
    assert row["verdict"] == ("warn", "Has not arrived")
    assert "under way" not in (await payer.status(group))["message"]

    # The attestation's end is a slot.
    (transfer,) = iris.transfers.values()
    first = transfer.message
    solana.pass_time(250)
    payer.clock.ahead += 250
    await payer.status(plan)
    assert transfer.message != first

    iris.forward()
    assert (await payer.status(plan))["status"] == "confirmed"
    assert solana.token_balance(ANN) == 500 * USDC - FEES - SETUP


async def test_only_solanas_own_state_proves_the_arrival(payer, chain, solana, iris):
    assert (await signed(payer, chain, await cash_out(payer)))["status"] == "confirmed"
    iris.forwarding = "stalls"
    invest(chain, chain.addresses.vault, 1_000 * USDC)
    plan = await cash_out(payer, from_vault="sbVault")
    await signed(payer, chain, plan)
    earlier, transfer = iris.transfers.values()

    # Strangers pay the nonce's address and the receiver, and Circle names another delivery.
    stranger, used = key(solana.stranger()), nonce_address(transfer.nonce)
    for extra in range(25):
        params = TransferParams(from_pubkey=stranger, to_pubkey=used, lamports=10**7 + extra)
        solana.run(stranger, pay_sol(params))
    solana.mint_usdc(ANN, 500 * USDC)
    iris.forge = "forward_hash"
    solana.pass_time(STALL_SECONDS + 60)
    payer.clock.ahead += STALL_SECONDS + 60
    assert (await payer.report(plan, [earlier.forward_hash]))["status"] == "settling"
    iris.forge = "earlier_nonce"
    assert (await payer.status(plan))["status"] == "settling"

    iris.forge = "forward_hash"
    before, (signature,) = solana.token_balance(ANN), iris.forward()
    await payer.status(plan)
    report = await payer.status(plan)
    assert (report["status"], report["transactions"][-1]["hash"]) == ("confirmed", signature)
    assert raw(report["moved"][-1]["actual"]) == solana.token_balance(ANN) - before


async def test_a_node_without_the_history_takes_the_signature(payer, chain, solana, iris):
    iris.forwarding, iris.omit_forward_hash = "stalls", True
    await signed(payer, chain, plan := await cash_out(payer))
    (signature,), (transfer,) = iris.forward(), iris.transfers.values()
    solana.by_address[nonce_address(transfer.nonce)].clear()
    assert (await payer.status(plan))["status"] == "settling"
    assert (await payer.report(plan, [signature]))["status"] == "confirmed"


async def test_an_account_that_changed_hands_is_not_called_paid(payer, chain, solana, iris):
    iris.forwarding = "stalls"
    await signed(payer, chain, plan := await cash_out(payer))
    solana.set_account(token_address(ANN), solana.token_account(named("thief"), 0))
    iris.forward()
    report = await payer.status(plan)
    assert raw(report["moved"][-1]["actual"]) == 0
    assert "under the promised minimum" in str(report)


async def test_the_whole_sandbox_delivers_on_its_solana(tmp_path):
    with start_sandbox(tmp_path, [31337], 0, markets=False, solana=True) as world:
        keep_services_on_loopback(world)
        before = world.pnl.chain.token_balance(ANN)
        async with in_process_agent(variables_for(world, tmp_path), {}) as agent:
            await save_receiver(agent.tool_context.context, "Ann", ANN, "solana")
            await signed(agent, world.chains[0], await cash_out(agent))
        assert world.pnl.chain.token_balance(ANN) - before == 500 * USDC - FEES
