"""What tests and demos can make the markets do. Amounts are whole dollars or shares, as "2.5"."""

import time
from bisect import insort
from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal

from sandbox.abi import deploy_code
from sandbox.polymarket import matching, relayer
from sandbox.polymarket.crowd import Fill, Trader, address_of
from sandbox.polymarket.limits import LIMITS
from sandbox.polymarket.markets import OUTCOMES, Market, Number, levels, units
from sandbox.polymarket.records import Credentials, new_id
from sandbox.polymarket.state import OrderMishap, State

Offers = Sequence[tuple[Number, Number]]
Outcome = Literal["Yes", "No"]


class Levers(State):
    def set_book(
        self, slug: str, *, bids: Offers | None = None, asks: Offers | None = None
    ) -> None:
        """Replace a side of the Yes book with (price, shares) pairs. No resting order is filled."""
        market = self.markets[slug]
        with self.lock:
            market.bids = market.bids if bids is None else levels(*bids)
            market.asks = market.asks if asks is None else levels(*asks)

    def set_tick(self, slug: str, tick: Number) -> None:
        self.markets[slug].tick = Decimal(tick)

    def set_fee(self, slug: str, rate: Number, exponent: int = 1) -> None:
        market = self.markets[slug]
        market.fee_rate, market.fee_exponent = Decimal(rate), exponent

    def fill(self, order_id: str, shares: Number, mishap: OrderMishap | None = None) -> str:
        """The house takes so many shares of a resting order. Returns the trade's reported hash."""
        with self.lock:
            matching.expire_orders(self)
            order = self.orders[order_id]
            return matching.fill_resting(self, order, units(shares), mishap).transaction_hash

    def add_market(self, slug: str, question: str, fee_rate: Number = 0, **fields: Any) -> Market:
        """One that only the APIs know, with an empty book. `fields` are more of `Market`'s."""
        usual: dict[str, Any] = {
            "tag": "sports",
            "days_left": 5,
            "volume": 1_000,
            "liquidity": 1_000,
        }
        with self.lock:
            number, rate = 501 + len(self.markets), Decimal(fee_rate)
            self.markets[slug] = Market(
                number, slug, question, fee_rate=rate, on_chain=False, **usual | fields
            )
        return self.markets[slug]

    def set_past_price(self, slug: str, yes: Number, at: int) -> None:
        self.markets[slug].past_prices[at] = Decimal(yes)

    def redeem(self, name: str, slug: str, at: int | None = None) -> None:
        """A stranger redeems a resolved market, which closes their positions in it."""
        assert self.markets[slug].payouts, f"{slug} has not resolved"
        self.crowd[address_of(name)].redeemed[slug] = at or self.api_time()

    def use_up_limit(self, service: str, path: str, left: int = 0) -> None:
        """As if others at this address had just made all but so many of the allowed requests."""
        with self.lock:
            used = LIMITS[service][path] - left
            self.request_times[service, path] = deque([time.monotonic()] * used)

    def trader(self, name: str) -> str:
        """The address of the stranger who goes by this name, who need not have traded."""
        self.crowd.setdefault(address_of(name), Trader(name))
        return address_of(name)

    def trade(
        self,
        name: str,
        slug: str,
        outcome: Outcome,
        shares: Number,
        price: Number,
        *,
        side: Literal["buy", "sell"] = "buy",
        maker: bool = False,
        at: int | None = None,
    ) -> str:
        """A stranger trades, now or `at` a time, and the book stays. Returns their address."""
        market, size, when = self.markets[slug], units(shares), at or self.api_time()
        cash, fee = int(size * Decimal(price)), 0 if maker else market.fee(size, Decimal(price))
        index = OUTCOMES.index(outcome)
        fill = Fill(market, index, side == "buy", size, cash, fee, when, takes=not maker)
        with self.lock:
            insort(self.crowd[self.trader(name)].fills, fill, key=lambda it: it.time)
        return address_of(name)

    def place_elsewhere(self, order_id: str) -> None:
        """As if another app had placed this order, with an API key of its own."""
        self.orders[order_id].key = new_id()

    def settle(self) -> None:
        """Put on chain every trade that is not there, and confirm it under its real hash."""
        with self.lock:
            for trade in self.trades:
                if not trade.settled:
                    matching.settle(self, trade)

    def resolve(self, slug: str, winner: Outcome | None) -> None:
        """Close a market and cancel its orders. With no winner each outcome pays half."""
        market = self.markets[slug]
        yes = Decimal({"Yes": "1", "No": "0", None: "0.5"}[winner])
        with self.lock:
            market.payouts, market.bids, market.asks = (yes, 1 - yes), {}, {}
            if market.on_chain:
                self.contracts.report_payouts(market)
            for order in self.orders.values():
                if order.market is market and order.status == "LIVE":
                    order.status = "CANCELED"

    def release(self) -> None:
        """The relayer sends what it was holding."""
        with self.lock:
            for relayed in self.relayed.values():
                if relayed.state == "STATE_NEW":
                    relayer.mine(relayed)

    def pause_ramps(self, paused: bool = True) -> None:
        for ramp in (self.at.onramp, self.at.offramp):
            self.chain.send(ramp, "setPaused(address,bool)", self.contracts.collateral, paused)

    def deploy_wallet(self, owner: str, form: Literal["beacon", "uups"] = "beacon") -> str:
        with self.lock:
            self.contracts.create_wallet(owner, uups=form == "uups")
        return self.contracts.wallet_address(owner, uups=form == "uups")

    def deploy_safe(self, owner: str) -> str:
        safe, creation = self.contracts.safe_of(owner), deploy_code("LegacySafe", owner)
        code = self.chain.rpc("eth_call", {"data": "0x" + creation.hex()}, "latest")
        self.chain.rpc("anvil_setCode", safe, code)
        return safe

    def transfer_wallet(self, wallet: str, new_owner: str) -> None:
        """Its present owner must be one of anvil's accounts."""
        owner = self.contracts.owner_of(wallet)
        self.chain.send(wallet, "transferOwnership(address)", new_owner, sender=owner)

    def give_cash(self, wallet: str, dollars: Number) -> None:
        with self.lock:
            self.contracts.give_cash(wallet, units(dollars))

    def give_shares(self, wallet: str, slug: str, outcome: Outcome, shares: Number) -> None:
        with self.lock:
            market = self.markets[slug]
            self.contracts.give_shares(wallet, market, OUTCOMES.index(outcome), units(shares))

    def issue_relayer_key(self, owner: str) -> str:
        """As the settings page of Polymarket's site does."""
        issued = Credentials("relayer", owner)
        self.credentials.append(issued)
        return issued.key

    def cash(self, wallet: str) -> int:
        """Its pUSD on chain, in base units."""
        return self.chain.balance(self.at.pusd, wallet)

    def shares(self, wallet: str, slug: str, outcome: Outcome = "Yes") -> int:
        """Its shares on chain, in base units."""
        return self.contracts.shares(wallet, self.markets[slug], OUTCOMES.index(outcome))
