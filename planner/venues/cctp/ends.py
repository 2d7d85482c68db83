"""One chain's side of the bridge, as the config has it."""

from dataclasses import dataclass

from planner.config.catalog import Chain
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.values import Token
from planner.venues.cctp.settings import Cctp, cctp_of


@dataclass(frozen=True)
class End:
    chain: Chain
    cctp: Cctp
    usdc: Token
    messenger: str
    transmitter: str

    def astray(self, other: "End") -> PlanWarning:
        return _closed(
            f"The bridge on {self.chain.name} does not lead to {other.chain.name} as Wetink's "
            "settings say that it does."
        )

    def unpaired(self, source: "End") -> PlanWarning:
        here, there = self.chain.name, source.chain.name
        return _closed(f"The bridge on {here} does not mint its USDC for that of {there}.")

    def paused(self, what: str = "its bridge") -> PlanWarning:
        return _closed(f"Circle has paused {what} on {self.chain.name}.")


def end_of(chain: Chain) -> End:
    messenger = chain.contracts.get("cctp_messenger")
    transmitter = chain.contracts.get("cctp_transmitter")
    if not ((cctp := cctp_of(chain)) and chain.usdc and messenger and transmitter):
        raise WetinkError(
            "no_bridge",
            f"Circle's bridge is not set up for {chain.name}.",
            "The chain's `cctp`, `contracts` and `tokens` settings decide that.",
        )
    return End(chain, cctp, chain.usdc, messenger, transmitter)


def _closed(message: str) -> PlanWarning:
    return warning("bridge_closed", "halt", message)
