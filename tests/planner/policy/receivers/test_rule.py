"""The one receiver rule, over payments on the plan's own chain and on another."""

import pytest

from planner.config.builtin import builtin_chains
from planner.config.catalog import Chain
from planner.core.build import Build, Simulation
from planner.core.effects import receiving, spending
from planner.core.step import Step
from planner.inputs.addresses import parse_address
from planner.policy.checks import Facts, receiver
from planner.policy.receivers import NEW_SECONDS, SavedReceiver
from planner.products.cash_out.intents import CashOutIntent
from planner.values import Call

CHAINS = {int(key): Chain(id=int(key), **table) for key, table in builtin_chains().items()}
BASE, ARBITRUM = CHAINS[8453], CHAINS[42161]
OWNER, FRIEND, BRIDGE = (parse_address("0x" + pair * 20) for pair in ("a1", "b2", "c3"))
NOW = 10 * NEW_SECONDS


def saved(chain, label="Kraken", **changes):
    usual = {"address": FRIEND, "chain_id": chain.id, "saved_at": NOW - NEW_SECONDS}
    return SavedReceiver(label=label, **usual | changes)


def lookalike(address):
    return parse_address(address[:6].lower() + "0" * 32 + address[-4:].lower())


def verdict(lands, *receivers, to=FRIEND, name=None, saved_only=False, burned=False):
    """A cash-out from Base that should pay 101 units, and at least 100."""
    bridges = lands != BASE
    intent = CashOutIntent(
        chain_id=BASE.id, owner=OWNER, receiver=to, receiver_name=name, venue="cctp", amount=102,
        to_chain_id=lands.id, to_chain_name=lands.name, token=BASE.usdc, speed="fast",
    )  # fmt: skip
    common = {"call": Call(to=BRIDGE, data="0x"), "title": "", "decoded": ()}
    spend = spending(BASE.usdc, OWNER, BRIDGE, 102)
    receipt = receiving(lands.usdc, to, 101, 100, chain_id=lands.id if bridges else None)
    steps = (
        Step(id="burn", chain_id=BASE.id, effects=(spend,), **common),
        Step(id="mint", chain_id=lands.id, effects=(receipt,), relayed=bridges, **common),
    )
    build = Build(summary="", steps=steps[burned:])
    facts = Facts(
        lands if burned else BASE, intent, build, Simulation(status="passed"), None, 0, 0, (),
        receivers=receivers, saved_only=saved_only, now=NOW, chains=CHAINS,
    )  # fmt: skip
    return [(each.code, each.level) for each in receiver(facts)]


either_chain = pytest.mark.parametrize("lands", [BASE, ARBITRUM], ids=["same", "across"])


def test_an_unsaved_receiver_is_reviewed_here_and_halts_across_or_when_forbidden():
    assert verdict(BASE) == [("receiver_not_owner", "review")]
    assert verdict(ARBITRUM) == verdict(BASE, saved_only=True) == [("receiver_not_saved", "halt")]
    # The label that it was asked for by now stands for someone else.
    moved = saved(ARBITRUM, address=parse_address("0x" + "d4" * 20))
    assert verdict(ARBITRUM, moved, name="Kraken") == [("receiver_changed", "halt")]


@either_chain
@pytest.mark.parametrize("name", [None, "Kraken"])
def test_a_saved_receiver_is_held_to_its_terms(lands, name):
    def judged(chain=lands, **terms):
        return verdict(lands, saved(chain, **terms), name=name, saved_only=True)

    assert judged() == judged(token=lands.usdc, least=100) == []
    for saved_at in (NOW - NEW_SECONDS + 1, NOW + 5 * NEW_SECONDS):
        assert judged(saved_at=saved_at) == [("receiver_new", "review")]
    assert judged(CHAINS[1]) == [("receiver_wrong_chain", "halt")]
    assert judged(token=lands.native) == [("receiver_wrong_token", "halt")]
    assert judged(token=lands.usdc, least=101, saved_at=NOW) == [("receiver_below_least", "halt")]


def test_labels_may_share_an_address():
    book = (saved(BASE, "here"), saved(ARBITRUM, "ether", token=ARBITRUM.native), saved(CHAINS[1]))
    assert verdict(BASE, *book) == []
    assert verdict(ARBITRUM, *book) == [("receiver_wrong_token", "halt")]
    book += (saved(ARBITRUM, "dollars", token=ARBITRUM.usdc),)
    assert verdict(ARBITRUM, *book) == []
    assert verdict(ARBITRUM, *book, name="here") == [("receiver_wrong_chain", "halt")]


@either_chain
def test_the_owner_is_always_paid_unless_a_label_meant_another_chain(lands):
    mine = saved(CHAINS[1], "mine", address=OWNER, saved_at=NOW)
    assert verdict(lands, mine, to=OWNER, saved_only=True) == []
    assert verdict(lands, mine, to=OWNER, name="mine") == [("receiver_wrong_chain", "halt")]


@either_chain
def test_lookalikes_and_traps_halt_even_when_saved(lands):
    halted = [("receiver_lookalike", "halt")]
    assert verdict(lands, saved(CHAINS[1]), to=lookalike(FRIEND)) == halted
    assert verdict(lands, saved(lands, address=lookalike(OWNER)), to=lookalike(OWNER)) == halted
    one_end = parse_address(OWNER[:-4].lower() + "0000")
    assert verdict(lands, saved(lands, address=one_end), to=one_end) == []
    for trap in (BRIDGE, BASE.usdc.address, *(each.address for each in lands.tokens)):
        assert verdict(lands, saved(lands, address=trap), to=trap) == [("receiver_unsafe", "halt")]


def test_finishing_a_burn_is_never_blocked():
    for to in (FRIEND, lookalike(OWNER)):
        assert verdict(ARBITRUM, to=to, saved_only=True) != []
        assert verdict(ARBITRUM, to=to, saved_only=True, burned=True) == []
