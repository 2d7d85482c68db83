"""Where Uniswap is on a chain."""

from dataclasses import dataclass, fields

from planner.config.catalog import Chain
from planner.errors import WetinkError


@dataclass(frozen=True)
class Contracts:
    """Each is `uniswap_` and its name in the config."""

    router: str
    quoter: str
    factory: str
    multicall: str


SETTINGS = tuple(f"uniswap_{each.name}" for each in fields(Contracts))


def missing_settings(chain: Chain) -> list[str]:
    return [name for name in SETTINGS if name not in chain.contracts]


def contracts_of(chain: Chain) -> Contracts:
    if missing := missing_settings(chain):
        raise WetinkError(
            "venue_unavailable",
            f"Uniswap is not set up on {chain.name}.",
            f"Set {', '.join(missing)} under chain.{chain.id}.contracts in the config file.",
        )
    return Contracts(*(chain.contracts[name] for name in SETTINGS))
