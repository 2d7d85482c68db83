"""The lifecycle's questions about a swap."""

from collections.abc import Iterator, Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.settlement import Settlement
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.pledged import pledge_warnings
from planner.products.swaps.intents import SwapIntent
from planner.products.swaps.interface import SwapVenue


class SwapHandler(IntentHandler[SwapIntent]):
    async def snapshot(
        self, context: Context, intent: SwapIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = context.node(intent.chain_id)
        venue: SwapVenue = context.venue(intent.venue)
        quoted = await venue.swap_snapshot(node, intent)
        saved_only = context.settings.policy.saved_receivers_only
        listing = tuple(_unlisted_tokens(node.chain, intent, saved_only=saved_only))
        listing += tuple(pledge_warnings(node.chain, [intent.sell.address]))

        def build(terms: Terms) -> Build:
            built = quoted.build(terms)
            return built.model_copy(update={"warnings": (*listing, *built.warnings)})

        return Snapshot(quoted.head, build)


def _unlisted_tokens(
    chain: Chain, intent: SwapIntent, *, saved_only: bool
) -> Iterator[PlanWarning]:
    """Anyone can make a token and its only pool, so buying one is a way to pay a stranger."""
    if saved_only and intent.sell.address in intent.unlisted(chain):
        message = (
            f"The token that you would sell, {intent.sell.address}, is not on Wetink's list, so a "
            "stranger's pool could take it for almost nothing. The policy allows saved receivers "
            "only."
        )
        advice = "Vault shares leave by prepare_withdraw. Only the user can list a token."
        yield warning("token_unlisted", "halt", message, advice=advice)
    if intent.buy.address not in intent.unlisted(chain):
        return
    fact = (
        f"The token that you would get, {intent.buy.address}, is not on Wetink's list. Anyone can "
        "make a token and give it any name, and what you pay can go to whoever made it."
    )
    if saved_only:
        message = f"{fact} The policy allows saved receivers only."
        advice = "Only the user can list a token, in the config file."
        yield warning("token_unlisted", "halt", message, advice=advice)
    else:
        message = f"{fact} It may also take a fee, or be impossible to sell. Check the address."
        yield warning("token_unlisted", "review", message)
