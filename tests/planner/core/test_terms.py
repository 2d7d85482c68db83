"""A rebuild keeps the agreed limits, whatever the token and whichever venue builds it."""

from dataclasses import replace

import pytest

from planner.core.build import Terms
from planner.core.effects import receiving, spending
from planner.interfaces.venues import Snapshot
from planner.values import Token
from tests.support.stories import approve_ahead

OWNER = "0x" + "11" * 20
COIN = Token(address="0x" + "22" * 20, symbol="COIN", decimals=6)
OUTCOME = COIN.model_copy(update={"id": "7"})


@pytest.mark.parametrize(
    ("token", "where"), [(COIN, {}), (OUTCOME, {}), (COIN, {"chain_id": 10})], ids=str
)
def test_the_agreed_limit_holds_for_every_kind_of_token(token, where):
    receipt = receiving(token, OWNER, 1000, 995, **where)
    payment = spending(token, OWNER, OWNER, 1000, limit=1005, **where)
    terms = Terms(0, {each.key: each.limit for each in (receipt, payment)})
    assert terms.at_least(token, 997, 50, **where) == 995
    assert terms.at_least(token, 2000, 50, **where) == 1990
    assert terms.at_most(token, 1003, 50, **where) == 1005


async def test_a_venue_that_loosens_the_agreed_limit_reaches_no_wallet(agent, chain, monkeypatch):
    approve_ahead(chain)
    caller = await agent.caller(await agent.deposit())
    consent = await caller.consent()
    venue = agent.tool_context.context.venues["autopools"]
    careful = venue.snapshot

    async def careless(node, intent):
        snapshot = await careful(node, intent.model_copy(update={"slippage_bps": 90}))
        return Snapshot(snapshot.head, lambda terms: snapshot.build(replace(terms, agreed={})))

    monkeypatch.setattr(venue, "snapshot", careless)
    refusal = (await caller.post("open", **consent)).json()
    assert "looser limit on sbUSD" in refusal.get("message", "")
    view = await caller.view()
    assert (view["terms"], view["attempts"]) == (None, [])
    assert "looser limit" in view["problem"]
