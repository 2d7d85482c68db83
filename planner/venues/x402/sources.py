"""Finding a source in the settings, and the token in which it is paid."""

from collections.abc import Mapping

from planner.config.catalog import Chain
from planner.config.lookup import parse_chain
from planner.config.policy_values import USD_DECIMALS
from planner.config.settings import Settings
from planner.errors import WetinkError
from planner.text import quoted
from planner.values import Token
from planner.venues.x402 import SPEC
from planner.venues.x402.intents import PurchaseIntent
from planner.venues.x402.settings import SOURCES, Source

ONLY_THE_USER = f"Only the user can add one, under [{SOURCES}] in the config file."


def sources_of(settings: Settings) -> Mapping[str, Source]:
    return settings.venue_tables[SOURCES]


def find_source(settings: Settings, typed: str) -> tuple[str, Source]:
    sources, name = sources_of(settings), typed.strip().lower()
    if name not in sources:
        choices = f"Choose from: {', '.join(sources)}. " if sources else ""
        message = f"There is no source {quoted(typed)}."
        raise WetinkError("unknown_source", message, choices + ONLY_THE_USER)
    return name, sources[name]


def chain_of(settings: Settings, source: Source) -> Chain:
    """Switched on or not."""
    return parse_chain(source.network, list(settings.known_chains.values()))


def source_of(settings: Settings, intent: PurchaseIntent) -> Source:
    """The process that serves a page may have other settings than the one that drafted it."""
    if not settings.is_on(SPEC.name):
        message = "Paid research has been switched off."
        raise WetinkError("venue_unavailable", message, "The `venues` setting decides that.")
    source = sources_of(settings).get(intent.source)
    drafted = (intent.host, intent.receiver, intent.chain_id)
    if source is None or (source.host, source.payee, chain_of(settings, source).id) != drafted:
        message = f'The settings no longer have the source "{intent.source}" as it was drafted.'
        raise WetinkError("source_changed", message, "Ask your agent for a new plan.")
    return source


def usdc_on(chain: Chain) -> Token:
    """Its raw units are millionths of a dollar, as the caps are."""
    if (token := chain.usdc) is None or token.decimals != USD_DECIMALS:
        message = f"The settings list no native USDC on {chain.name}, and nothing else can pay."
        raise WetinkError("unknown_token", message, "Give the source another network.")
    return token
