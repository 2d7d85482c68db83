"""The fee arithmetic, for any rate."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from planner.products.cash_out.bridge import MOST_BPS, BridgeFees, BridgeRoute
from planner.products.cash_out.intents import CashOutIntent
from planner.products.cash_out.prepare import Sized, Sums
from planner.products.cash_out.results import breakdown
from planner.values import ZERO_ADDRESS, Token
from tests.planner.products.cash_out.stories import adds_up, raw

TOKEN = Token(address="0x" + "11" * 20, symbol="USDC", decimals=6)
RATES = st.decimals(0, MOST_BPS, places=3).map(Fraction) | st.decimals(0, 20, places=2).map(
    Fraction
)
TARIFFS = st.builds(BridgeFees, st.sampled_from(["fast", "standard"]), RATES, st.integers(0, 10**7))
AMOUNTS = st.integers(1, 10**14)


def test_circles_own_example():
    bridge_fees = BridgeFees("fast", Fraction("1.3"), 209_052)
    assert [fee.amount for fee in bridge_fees.fees(TOKEN, 1_000_000_000)] == [
        130_000,
        13_000,
        209_052,
    ]
    assert bridge_fees.net(1_000_000_000) == 1_000_000_000 - 352_052


def test_one_more_unit_can_deliver_less():
    bridge_fees = BridgeFees("fast", Fraction(1))
    assert bridge_fees.net(90_001) == bridge_fees.net(90_000) - 1
    assert bridge_fees.debit_for(bridge_fees.net(90_000)) == 90_000


@given(TARIFFS, AMOUNTS, st.integers(0, 10**14))
def test_both_identities_hold(bridge_fees, debit, balance):
    places = {"chain_id": 1, "to_chain_id": 2, "to_chain_name": "There", "venue": "cctp"}
    parties = {"owner": ZERO_ADDRESS, "receiver": ZERO_ADDRESS}
    intent = CashOutIntent(**places, **parties, token=TOKEN, amount=debit, speed=bridge_fees.speed)
    asked, full = (
        {bridge_fees.speed: Sums(bridge_fees, size, bridge_fees.fees(TOKEN, size), balance)}
        for size in (debit, balance)
    )
    shown = breakdown(Sized(intent, BridgeRoute(TOKEN, {}, None), asked, full)).model_dump()
    assert adds_up(shown)
    assert raw(shown["least_received"]) == bridge_fees.net(debit)


@given(TARIFFS, AMOUNTS)
def test_receive_finds_the_least_debit(bridge_fees, wanted):
    debit = bridge_fees.debit_for(wanted)
    assert bridge_fees.net(debit) >= wanted
    # Rounding moves the fees by under three units, so nothing further down can deliver it.
    assert all(bridge_fees.net(less) < wanted for less in range(max(0, debit - 40), debit))


@given(st.builds(BridgeFees, st.just("fast"), RATES, st.integers(0, 50)), st.integers(1, 3_000))
def test_receive_agrees_with_trying_every_debit(bridge_fees, wanted):
    assert bridge_fees.debit_for(wanted) == next(
        d for d in range(5_000) if bridge_fees.net(d) >= wanted
    )
