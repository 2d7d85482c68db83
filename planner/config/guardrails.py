"""The part of a config file that needs no restart: the profile, `[policy]`, vaults and tokens."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import Field

from planner.config.builtin import builtin_chains
from planner.config.catalog import Chain, ListedToken, ListedVault, extend
from planner.config.policy import PROFILES, Profile, policy_of
from planner.config.policy_values import lower
from planner.config.settings import Settings
from planner.values import Frozen


class Listing(Frozen):
    """What a file adds to a chain."""

    tokens: tuple[ListedToken, ...] = ()
    vaults: tuple[ListedVault, ...] = ()


class Guardrails(Frozen):
    """As a sound file has them, before any variable. They hold no secret, and are stored."""

    # None when it is malformed, which a process whose variable overrides it puts up with.
    profile: Profile | None = "default"
    policy: dict[str, Any] = Field(default_factory=dict)
    chains: dict[int, Listing] = Field(default_factory=dict)


class ConfigRef(Frozen):
    """Which file a process follows, and what its variables change about the limits."""

    file_id: str
    profile: Profile | None
    # Those that are switched on, over which exposure is added up.
    chains: tuple[int, ...]


def guardrails_in(written: Mapping[str, Any]) -> Guardrails:
    listings = {
        chain_id: {key: table[key] for key in Listing.model_fields if key in table}
        for chain_id, table in written.get("chain", {}).items()
    }
    profile = lower(written.get("profile", "default"))
    return Guardrails.model_validate(
        {
            "profile": profile if profile in list(PROFILES) else None,
            "policy": written.get("policy", {}),
            "chains": {chain_id: listing for chain_id, listing in listings.items() if listing},
        }
    )


def with_guardrails(settings: Settings, guardrails: Guardrails, ref: ConfigRef) -> Settings:
    """`settings`, with the limits and lists of the process that `ref` describes."""
    profile = ref.profile or guardrails.profile or settings.profile
    known = {
        chain.id: _listed(chain, guardrails.chains.get(chain.id, Listing()))
        for chain in settings.known_chains.values()
    }
    changed = replace(
        settings,
        profile=profile,
        policy=policy_of(profile, guardrails.policy),
        known_chains=known,
        enabled_chains=tuple(chain for chain in known.values() if chain.id in ref.chains),
    )
    return changed.for_hosting() if settings.hosted else changed


def _listed(chain: Chain, listing: Listing) -> Chain:
    changed, builtin = chain.model_copy(update=dict(listing)), _builtin(chain.id)
    return extend(builtin, changed) if builtin else changed


@cache
def _builtin(chain_id: int) -> Chain | None:
    table = builtin_chains().get(str(chain_id))
    return Chain(id=chain_id, **table) if table else None
