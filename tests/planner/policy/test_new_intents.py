"""A new intent must answer the policy's questions itself, whatever its action is called."""

import pytest

from planner.core.intent import Intent
from planner.venues.polymarket.intents import MarketIntent

OWNER = "0x" + "11" * 20
FIELDS = {"chain_id": 8453, "owner": OWNER, "receiver": OWNER, "venue": "new", "wallet": OWNER}


class Purchase(Intent):
    action: str
    venue: str
    wallet: str


class Wager(MarketIntent):
    action: str


@pytest.mark.parametrize("kind", [Purchase, Wager])
@pytest.mark.parametrize("action", ["claim", "withdraw", "redeem", "stake", "sell"])
def test_the_name_of_its_action_does_not_make_it_an_exit(kind, action):
    with pytest.raises(TypeError, match=r"abstract .*direction"):
        kind(action=action, **FIELDS)


def test_a_public_server_does_not_take_its_contracts_for_listed():
    with pytest.raises(TypeError, match=r"abstract .*measured_in.*unlisted"):
        Purchase(action="buy", **FIELDS)
