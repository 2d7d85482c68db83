"""Balances and prices on a chain that has no vaults, through its `ChainClient`."""

from dataclasses import dataclass, field

from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.values import Token


@dataclass
class Coins:
    # Empty when no holder was named, and when the chain could not be read.
    held: dict[Token, int] = field(default_factory=dict)
    # What one whole token is worth, by its address.
    rates: dict[str, int] = field(default_factory=dict)
    # The outside service that prices a token, by its symbol.
    sources: dict[str, str] = field(default_factory=dict)
    errors: list[WetinkError] = field(default_factory=list)

    def usd(self, token: Token, amount: int | None) -> int | None:
        if not amount:
            return amount
        rate = self.rates.get(token.address)
        return None if rate is None else amount * rate // int(10**token.decimals)


async def read_coins(context: Context, chain_id: int, holder: str | None = None) -> Coins:
    """The chain's own coin and its listed tokens. What cannot be read is among `errors`."""
    found = Coins()
    try:
        client = context.client(chain_id)
        tokens = [client.chain.native, *(each.as_token() for each in client.chain.tokens)]
        if holder:
            found.held = dict(zip(tokens, await client.balances(holder, tokens), strict=True))
    except WetinkError as error:
        return Coins(errors=[error])
    for token in tokens:
        # No price is needed for nothing, so none is missed.
        if found.held.get(token) == 0:
            continue
        rate = await or_error(client.in_dollars(token, 10**token.decimals))
        if isinstance(rate, WetinkError):
            found.errors.append(rate)
        elif rate is not None:
            found.rates[token.address] = rate
            if source := client.price_source(token):
                found.sources[token.symbol] = source
    return found


def priced_by(sources: dict[str, str]) -> list[str]:
    return [f"{symbol} is priced by {source}." for symbol, source in sources.items()]
