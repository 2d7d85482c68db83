"""An intent of a class that the rules do not know is exempt from none of them."""

import pytest

from planner.config.settings import load_settings
from planner.plans.draft import Build
from planner.plans.intents import Intent, MarketIntent
from planner.plans.strangers import public_server_warnings
from planner.policy.facts import is_counted, is_exit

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
@pytest.mark.parametrize("rule", [is_exit, is_counted])
def test_the_name_of_its_action_does_not_make_it_an_exit(kind, action, rule):
    with pytest.raises(AssertionError, match="unreachable"):
        rule(kind(action=action, **FIELDS))


@pytest.mark.parametrize("kind", [Purchase, Wager])
def test_a_public_server_does_not_take_its_contracts_for_listed(kind):
    base = load_settings({}).known_chains[8453]
    with pytest.raises(AssertionError, match="unreachable"):
        list(public_server_warnings(base, kind(action="buy", **FIELDS), Build(summary="")))
