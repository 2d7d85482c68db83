"""Plans that sweep over many vaults: claiming rewards, and revoking allowances."""

from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.config.lookup import parse_chain_address
from planner.context import Context
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.vaults.intents import ClaimIntent, RevokeIntent
from planner.products.vaults.interface import PaysRewards, VaultVenue, venues_on
from planner.products.vaults.reads.scan import Survey, listed_vaults, survey_all, survey_chain
from planner.products.vaults.resolve import find_token, find_vault
from planner.products.vaults.rules import allowance_read, spendable
from planner.values import Grant, Token


async def prepare_claim(context: Context, chain: str | int, vault: str | None) -> Plan:
    node, owner = context.node(context.chain(chain).id), await context.require_owner()
    vaults = {venue: listed_vaults(node.chain, venue) for venue in venues_on(context, node)}
    if vault:
        named = await find_vault(context, node, vault)
        vaults = {named.venue: [named.address]}
    paying: dict[VaultVenue, list[str]] = {
        venue: each for venue, each in vaults.items() if isinstance(venue, PaysRewards)
    }
    seen = await survey_chain(node, paying, owner)
    owing = [found for found in seen.found if found.state.rewards]
    if not owing:
        _require_whole(seen, "Try again, or name the vault.")
        message = f"{owner} has no such rewards to claim on {node.chain.name}."
        raise WetinkError("nothing_to_claim", message, "get_positions shows them on every chain.")
    venue = owing[0].venue
    owed = tuple(found.address for found in owing if found.venue is venue)
    intent = ClaimIntent(
        chain_id=node.chain.id, owner=owner, receiver=owner, venue=venue.name, vaults=owed
    )
    return await keep_plan(context, await draft_plan(context, intent))


async def prepare_revoke(
    context: Context, chain: str | int, token: str | None, spender: str | None
) -> Plan:
    node, owner = context.node(context.chain(chain).id), await context.require_owner()
    who = parse_chain_address(spender, node.chain) if spender else None
    seen = await survey_all(context, [node.chain], owner)
    states = [found.state for found in seen.found]
    shares = [state.tokens.share for state in states]
    which = await find_token(context, node, token, *shares) if token else None
    known = [each for state in states for each in state.allowances or ()]
    known += [allowance for _, allowance in seen.granted]
    if which and which.is_native:
        grants = []
    elif who:
        tokens = [which] if which else spendable(node.chain, (each.tokens for each in states))
        grants = await _granted(node, owner, who, tokens)
    else:
        grants = [
            (each.token, each.spender)
            for each in known
            if which is None or which.address == each.token.address
        ]
        if not grants:
            _require_whole(seen, "Try again, or name both the token and the spender.")
    if not grants:
        raise WetinkError(
            "nothing_to_revoke",
            f"No such allowance was found on {node.chain.name}.",
            "Name the spender unless it is a listed vault or its router. Name an unlisted token.",
        )
    names = {it.spender: it.spender_name for it in known if it.spender_name != it.spender}
    named = tuple(
        Grant(token=held, spender=at, spender_name=names.get(at))
        for held, at in dict.fromkeys(grants)
    )
    intent = RevokeIntent(chain_id=node.chain.id, owner=owner, receiver=owner, grants=named)
    return await keep_plan(context, await draft_plan(context, intent))


async def _granted(
    node: Node, owner: str, spender: str, tokens: list[Token]
) -> list[tuple[Token, str]]:
    reads = {token: allowance_read(token, owner, spender) for token in tokens}
    readings = await read_all(node, reads.values(), owner)
    return [(token, spender) for token, read in reads.items() if readings[read]]


def _require_whole(seen: Survey, hint: str) -> None:
    """Finding nothing means nothing unless everything was read."""
    if seen.missing:
        first = seen.missing[0]
        where = f"{first.vault}: " if first.vault else ""
        raise WetinkError(first.error.code, f"{where}{first.error.message}", hint)
