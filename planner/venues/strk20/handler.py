"""What shielding and unshielding share: the cap."""

from collections.abc import Iterator
from typing import TypeVar

from planner.config.policy import Policy
from planner.config.policy_values import DOLLAR
from planner.core.build import Build
from planner.core.warnings import PlanWarning, warning
from planner.lifecycle.handlers import IntentHandler
from planner.policy.inputs import OwnRules
from planner.store.plans import StoreTransaction
from planner.text import money
from planner.venues.strk20 import settings
from planner.venues.strk20.intents import PoolIntent

Handled = TypeVar("Handled", bound=PoolIntent)


class PoolHandler(IntentHandler[Handled]):
    def rules(
        self, store: StoreTransaction, intent: Handled, build: Build, asking: str | None
    ) -> OwnRules | None:
        # A route that has begun was within the cap then, and a halt would leave it half way.
        if asking and store.get(asking).moved_money:
            return None
        # A route's size is what goes into its bridge. Each of these steps moves USDC.
        steps = (it for it in build.actions if it.handoff or it.chain_id == intent.chain_id)
        units = max((step.effects[0].limit for step in steps), default=0)
        usd = units * DOLLAR // 10**intent.token.decimals

        def cap(policy: Policy) -> Iterator[PlanWarning]:
            assert isinstance(policy, settings.Policy)
            if (limit := policy.privacy_cap_usd) is not None and usd > limit:
                message = (
                    f"This moves {money(usd)}, over the cap of {money(limit)} a plan for the "
                    "privacy pool (privacy_cap_usd)."
                )
                yield warning("policy_privacy_cap", "halt", message)

        return cap
