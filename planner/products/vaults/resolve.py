"""Typed arguments that take the chain to resolve: vaults and tokens."""

from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import SpeculativeReads
from planner.config.catalog import Chain, ListedToken
from planner.config.lookup import parse_listed
from planner.context import Context
from planner.errors import WetinkError
from planner.products.vaults.interface import VaultTokens, VaultVenue, venues_on
from planner.products.vaults.reads.scan import survey
from planner.values import ZERO_ADDRESS, Token

# How aggregators and wallets write a chain's own coin.
NATIVE_MARKER = "0x" + "ee" * 20


@dataclass(frozen=True)
class FoundVault:
    venue: VaultVenue
    tokens: VaultTokens

    @property
    def address(self) -> str:
        return self.tokens.share.address


async def find_vault(context: Context, node: Node, typed: str) -> FoundVault:
    """An unlisted address goes to the first venue that knows it, so an exit needs no listing."""
    chain = node.chain
    address = parse_listed(typed, "vault", chain.vaults, chain)
    listed = chain.vault(address)
    refusal = WetinkError(
        "venue_unavailable",
        f"No venue that is switched on serves this vault on {chain.name}.",
        "The operator's `venues` setting and the chain's `contracts` decide that.",
    )
    for venue in venues_on(context, node):
        if listed is None or listed.venue == venue.name:
            try:
                return FoundVault(venue, await venue.tokens(node, address))
            except WetinkError as error:
                if error.code != "not_a_vault":
                    raise
                refusal = error
    raise refusal


async def find_token_on(context: Context, chain: Chain, typed: str) -> Token:
    """Outside the EVM there is only the chain's coin, and the tokens that the config lists."""
    if chain.is_evm:
        return await find_token(context, context.node(chain.id), typed)
    if typed.strip().casefold() in (chain.native_symbol.casefold(), "native"):
        return chain.native
    if listed := chain.token(address := parse_listed(typed, "token", chain.tokens, chain)):
        return listed.as_token()
    hint = f"Only the operator can add it, to chain.{chain.key}.tokens."
    raise WetinkError("unknown_token", f"{address} is not a listed token on {chain.name}.", hint)


async def find_token(context: Context, node: Node, typed: str, *also: Token) -> Token:
    """The chain's coin, one of `also`, a listed token, a reward, or any token by its address."""
    chain, wanted = node.chain, typed.strip().casefold()
    if wanted in (chain.native_symbol.casefold(), "native", NATIVE_MARKER):
        return chain.native
    for token in also:
        if wanted == token.symbol.casefold():
            return token
    try:
        address = parse_listed(typed, "token", chain.tokens, chain)
    except WetinkError as error:
        # Only now, since a reward token names itself and must not pass for a listed one.
        if error.code != "unknown_token":
            raise
        address = parse_listed(typed, "token", await _with_rewards(context, chain), chain)
    look, _ = await SpeculativeReads().read(node, ZERO_ADDRESS, lambda look: look.token(address))
    if token_found := look.token(address):
        return token_found
    message = f"{address} does not answer as a token on {chain.name}."
    raise WetinkError("unknown_token", message, "Check the chain and the address.")


async def _with_rewards(context: Context, chain: Chain) -> list[ListedToken]:
    """The listed tokens, and those that the listed vaults pay rewards in."""
    seen = await survey(context, [chain], await context.owner() or ZERO_ADDRESS)
    rewards = {token.address: token for token in seen.reward_balances[chain.id]}
    return [
        *chain.tokens,
        *(
            ListedToken.model_construct(symbol=it.symbol, address=address, decimals=it.decimals)
            for address, it in rewards.items()
            if not chain.token(address)
        ),
    ]
