"""Saving a Solana address, and saving by a Solana wallet."""

import pytest

from planner.chains.solana import CHAIN_ID
from planner.errors import WetinkError
from planner.policy.receivers import resembles
from planner.products.saved_receivers import save_receiver
from sandbox.solana.addresses import USDC, named, token_address
from tests.planner.policy.receivers.stories import Console, by_node, code, digest, link_wallet
from tests.support.solana import SolanaWallet
from tests.support.stories import codes

ANN = named("Ann")


def by_wallet(wallet):
    return lambda request: "0x" + bytes(wallet.sign_message(request["text"])).hex()


async def test_an_evm_wallet_saves_one_and_may_then_pay_it(agent, chain, solana):
    asked = {"chain": 31337, "to_chain": "solana", "amount": "50", "receiver": ANN}
    assert "receiver_not_saved" in codes(await agent.call("prepare_cash_out", **asked))
    console, there = await Console.of(agent), {"chain_id": CHAIN_ID, "wallet_chain_id": CHAIN_ID}
    request = await console.change(by_node(chain), chain.owner, "Ann", ANN, **there)
    assert (request["chain"]["id"], request["typed_data"]["message"]["receiver"]) == (31337, ANN)
    assert digest(request)
    plan = await agent.call("prepare_cash_out", **asked | {"receiver": "Ann"})
    assert ("receiver_new" in codes(plan), plan["status"] == "halted") == (True, False)

    solana.mint_usdc(ANN, 1)
    for address, refusal in [
        (token_address(ANN), "receiver_unsafe"),
        (USDC, "receiver_unsafe"),
        (chain.stranger, "invalid_address"),
        (ANN[:-1] + ("b" if ANN[-1] == "a" else "a"), "receiver_lookalike"),
    ]:
        assert code(await console.asking(chain.owner, "Bo", str(address), **there)) == refusal
    with pytest.raises(WetinkError, match="a token account"):
        await save_receiver(agent.tool_context.context, "Bo", str(token_address(ANN)), "solana")


async def test_a_solana_wallet_saves_and_removes_by_signed_text(start_agent, solana, solana_wallet):
    agent, me = await start_agent(WETINK_OWNER=""), solana_wallet.address
    await link_wallet(agent, me)
    console, receivers = await Console.of(agent), agent.tool_context.context.receivers
    request = await console.ask(me, "Ann", ANN, chain_id=CHAIN_ID)
    assert (request["typed_data"], request["chain"]["id"]) == (None, CHAIN_ID)
    assert f"\nReceiver: {ANN}\n" in request["text"]

    other = by_wallet(SolanaWallet(solana, seed=2))(request)
    assert code(await console.hand_in(request, other)) == "bad_signature"
    signature = by_wallet(solana_wallet)(request)
    assert (await console.hand_in(request, signature)).json() == {"done": True}
    plan = await agent.call(
        "prepare_send", chain="solana", token="USDC", amount="5", receiver="Ann"
    )
    assert "receiver_new" in codes(plan)

    removal = await console.ask(me, "Ann")
    assert code(await console.hand_in(removal, signature)) == "bad_signature"
    await console.change(by_wallet(solana_wallet), me, "Ann")
    assert code(await console.hand_in(request, signature)) == "request_used"
    assert await receivers.all() == ()


@pytest.mark.parametrize(("start", "end", "alike"), [(4, 1, True), (0, 5, True), (2, 2, False)])
def test_base58_addresses_resemble_by_their_two_ends_together(start, end, alike):
    one, two = named("one"), named("two")
    imitation = one[:start] + two[start : len(two) - end] + one[len(one) - end :]
    assert (resembles(imitation, one), resembles(one, two)) == (alike, False)
