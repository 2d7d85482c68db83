"""What is checked on the chain before the person puts a vault on Wetink's list."""

import re
from dataclasses import dataclass

from planner.config.catalog import Chain, ListedVault
from planner.config.lookup import parse_chain_address
from planner.context import Context
from planner.errors import WetinkError
from planner.products.vaults.lookalikes import lookalike
from planner.products.vaults.reads.scan import survey_chain
from planner.products.vaults.resolve import find_vault
from planner.products.vaults.results.risk import Risk
from planner.products.vaults.risk_report import read_risk
from planner.products.vaults.rules import not_a_vault
from planner.text import quoted
from planner.values import Token

SYMBOL = re.compile(r"(?!0[xX])[A-Za-z0-9][A-Za-z0-9.+_-]{0,23}")
NAME_IT = "If it is the vault that you mean, give it a name of your own with --symbol."
SLOW_EXITS = {
    "asynchronous": "takes requests and settles them later (ERC-7540)",
    "cooldown": "pays out only after a cooldown",
}


@dataclass(frozen=True)
class Vetted:
    entry: ListedVault
    asset: Token
    risk: Risk
    cautions: list[str]


async def vet(context: Context, chain: Chain, typed: str, symbol: str | None) -> Vetted:
    address, node = parse_chain_address(typed, chain), context.node(chain.id)
    if listed := chain.vault(address):
        message = f"{address} is already listed on {chain.name}, as {listed.symbol}."
        raise WetinkError("already_listed", message, "Nothing was changed.")
    venue = (await find_vault(context, node, address)).venue
    seen = await survey_chain(node, {venue: [address]})
    if not seen.found:
        raise seen.missing[-1].error
    state = seen.found[0].state
    if how := SLOW_EXITS.get(state.status):
        message = f"{address} {how}, which Wetink cannot do."
        raise WetinkError("vault_unsupported", message, "Use the vault's own site.")
    if None in (state.total_assets, state.price):
        raise not_a_vault(chain, address, "a vault with a size and a share price")
    asset, own = state.tokens.asset, state.tokens.share.symbol
    cautions = _asset_cautions(chain, asset)
    name = _name(chain, own if symbol is None else symbol.strip())
    if alike := lookalike(own, _taken(chain)):
        cautions.append(f"It calls itself {quoted(own)}, and is not the {alike} that is listed.")
    allowed = context.settings.policy.allowed_vaults
    if allowed is not None and not {name.lower(), address.lower()} & set(allowed):
        cautions.append("It takes no deposit until policy.allowed_vaults names it too.")
    entry = ListedVault(venue=venue.name, symbol=name, address=address)
    return Vetted(entry, asset, await read_risk(context, seen.found[0]), cautions)


def _taken(chain: Chain) -> list[str]:
    symbols = [each.symbol for each in chain.vaults] + [each.symbol for each in chain.tokens]
    return [*symbols, chain.native_symbol]


def _name(chain: Chain, name: str) -> str:
    if alike := lookalike(name, _taken(chain)):
        message = f"The symbol {quoted(name)} could pass for {alike}, which {chain.name} lists."
        raise WetinkError("lookalike_symbol", message, NAME_IT)
    if not SYMBOL.fullmatch(name):
        message = (
            f"The symbol {quoted(name)} is refused: it needs 1 to 24 plain letters, digits, dots "
            "and hyphens, and must not start like an address."
        )
        raise WetinkError("invalid_symbol", message, NAME_IT)
    return name


def _asset_cautions(chain: Chain, asset: Token) -> list[str]:
    if chain.token(asset.address) or chain.vault(asset.address):
        return []
    if alike := lookalike(asset.symbol, _taken(chain)):
        raise WetinkError(
            "lookalike_asset",
            f"Its asset, {asset.address}, calls itself {quoted(asset.symbol)}, and is not the "
            f"{alike} of {chain.name}.",
            f"If you know that token, list it first in chain.{chain.id}.tokens under another name.",
        )
    return ["Its asset is not a listed token, so Wetink has no dollar price for it."]
