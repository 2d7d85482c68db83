"""Polymarket's contracts on one chain, and which of them serve a market."""

from dataclasses import dataclass

from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.values import Token
from planner.venues.polymarket.markets import MarketRef

DECIMALS = 6


@dataclass(frozen=True)
class System:
    ledger: str
    exchange: str
    # Of the exchange's EIP-712 domain.
    version: str
    # What splits, merges and redeems.
    converter: str
    # The operator refuses an order unless each of these is approved.
    spenders: tuple[str, ...]


@dataclass(frozen=True)
class Contracts:
    chain: Chain

    def __getitem__(self, name: str) -> str:
        key = f"polymarket_{name}"
        if key not in self.chain.contracts:
            raise self._lacks(f"contracts.{key}")
        return self.chain.contracts[key]

    @property
    def pusd(self) -> Token:
        return Token(address=self["pusd"], symbol="pUSD", decimals=DECIMALS)

    @property
    def collateral(self) -> Token:
        """USDC.e: the ramps do not take Circle's own USDC."""
        listed = next((each for each in self.chain.tokens if each.usdc == "bridged"), None)
        if listed is None:
            raise self._lacks("tokens")
        return listed.as_token()

    def system(self, market: MarketRef) -> System:
        if market.system == "v2":
            exchange = self["exchange_v3"]
            return System(self["position_manager"], exchange, "3", self["router"], (exchange,))
        if market.system == "v1":
            exchange = self["exchange"]
            return System(self["ctf"], exchange, "2", self["adapter"], (exchange,))
        exchange = self["neg_risk_exchange"]
        spenders = (exchange, self["old_neg_risk_adapter"])
        return System(self["ctf"], exchange, "2", self["neg_risk_adapter"], spenders)

    def shares(self, market: MarketRef, outcome: int) -> Token:
        chosen = market.outcomes[outcome]
        return Token(
            address=self.system(market).ledger,
            symbol=f"{chosen.name} shares",
            decimals=DECIMALS,
            id=chosen.token_id,
        )

    def _lacks(self, key: str) -> WetinkError:
        message = f"Polymarket is not set up on {self.chain.name}: chain.{self.chain.id}.{key}."
        return WetinkError("venue_unavailable", message, "Only the user can change the config.")


def serves(chain: Chain) -> bool:
    return "polymarket_pusd" in chain.contracts
