"""Ideas, with the chain's figures beside the site's."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal

from planner.chains.solana.node import Accounts, SolanaNode
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.store.wallets import LinkedWallet
from planner.text import decimal, timestamp
from planner.toolkit.common import Gap, amount
from planner.venues.pnl import SPEC
from planner.venues.pnl.accounts import LAST_EXPIRY, Market, Position, Resolution, position_in
from planner.venues.pnl.chain import market_at, node_of, read_holdings, why_no_market
from planner.venues.pnl.payouts import SOL, closing_words, reward
from planner.venues.pnl.program import program_on
from planner.venues.pnl.results import (
    ChainFigures,
    Idea,
    Ideas,
    IdeaText,
    OneIdea,
    OwnVote,
    SiteFigures,
)
from planner.venues.pnl.site import PAGE, Listing, Site, shown

Status = Literal["active", "expired", "yes_won", "no_won", "refund", "all", "mine"]
# What the site says of one market: None if it has no such market.
Said = Listing | WetinkError | None

ON_SITE = {"yes_won": "yesWins", "no_won": "noWins"}
RESOLUTIONS: dict[str, Resolution] = {
    "Unresolved": "unresolved",
    "YesWins": "yes_won",
    "NoWins": "no_won",
    "Refund": "refund",
}
# The site has no search, so its list is read and matched here.
MOST_PAGES = 5
PER_PAGE = 8


async def get_idea(context: Context, typed: str) -> OneIdea:
    node = node_of(context)
    address = await Site(node).address_of(typed)
    said = await or_error(Site(node).listing(address))
    [idea] = await _ideas(context, {address: said}, in_full=True)
    if idea.chain is None and idea.site is None:
        hint = "search_ideas lists the markets."
        raise WetinkError("unknown_market", " ".join(idea.notes), hint)
    return OneIdea(**dict(idea))


async def search_ideas(context: Context, text: str, status: Status, page: int) -> Ideas:
    node, start = node_of(context), (page - 1) * PER_PAGE
    found: dict[str, Said]
    reasons: list[str] = []
    if status == "mine":
        if text.strip():
            raise WetinkError("invalid_argument", '"mine" takes no text.', "Leave `text` out.")
        wallets = await context.wallets_in_view(SPEC.family)
        held = await asyncio.gather(*(read_holdings(node, it.address) for it in wallets))
        every = list(dict.fromkeys(it.position.market for own, _ in held for it in own))
        due = every[start : start + PER_PAGE]
        said = await asyncio.gather(*(or_error(Site(node).listing(each)) for each in due))
        found, count = dict(zip(due, said, strict=True)), len(every)
    else:
        listings, reasons = await _matching(Site(node), text, status, start + PER_PAGE)
        found = {it.market_address: it for it in listings[start : start + PER_PAGE]}
        count = len(listings)
    return Ideas(
        ideas=await _ideas(context, found, in_full=False),
        more=count > start + PER_PAGE,
        gaps=[Gap(chain_id=node.chain.id, reason=each) for each in reasons],
    )


async def _matching(
    site: Site, text: str, status: str, wanted: int
) -> tuple[list[Listing], list[str]]:
    """More than `wanted` if there are, and what was not looked at."""
    words, found, unread, reasons = text.casefold().split(), list[Listing](), 0, []
    for page in range(1, MOST_PAGES + 1):
        rows, broken, more = await site.listings(ON_SITE.get(status, status), page)
        found += [it for it in rows if all(word in _searched(it) for word in words)]
        unread += broken
        if not more or len(found) > wanted:
            break
    else:
        reasons.append(f"Only the site's first {MOST_PAGES * PAGE} ideas were searched.")
    if unread:
        reasons.append(f"{unread} of the site's rows could not be read.")
    return found, reasons


def _searched(it: Listing) -> str:
    return f"{it.name} {it.token_symbol} {it.category} {it.description}".casefold()


async def _ideas(context: Context, found: dict[str, Said], *, in_full: bool) -> list[Idea]:
    node, wallets = node_of(context), await context.linked_wallets(SPEC.family)
    program, site = program_on(node.chain), Site(node)
    positions = [program.position(at, it.address) for at in found for it in wallets]
    read = await or_error(node.accounts([*found, *positions]))
    if isinstance(read, WetinkError) and not any(isinstance(it, Listing) for it in found.values()):
        raise read
    ideas = []
    for address, said in found.items():
        listing = said if isinstance(said, Listing) else None
        idea = Idea(
            market=address,
            untrusted_text=_text(listing, in_full=in_full) if listing else None,
            site=_site_figures(site, listing) if listing else None,
            chain=None,
            your_votes=None,
            notes=list(_about_site(said)),
        )
        if isinstance(read, WetinkError):
            idea.notes.insert(0, f"Nothing here is checked against the chain. {read.message}")
        else:
            _add_chain(idea, node, read, wallets, in_full=in_full)
        if not context.settings.links_wallets:
            for vote in idea.your_votes or ():
                vote.wallet = None
        ideas.append(idea)
    return ideas


def _add_chain(
    idea: Idea, node: SolanaNode, read: Accounts, wallets: Sequence[LinkedWallet], *, in_full: bool
) -> None:
    if (market := market_at(node, read, idea.market)) is None:
        idea.notes.insert(0, why_no_market(node, idea.market, read[idea.market]))
        return
    program = program_on(node.chain)
    idea.chain = _chain_figures(market, read.head.timestamp, in_full=in_full)
    idea.notes += _remarks(market, idea.chain, idea.site)
    held = (
        (it, position_in(read[program.position(idea.market, it.address)], program.address))
        for it in wallets
    )
    votes = [_own_vote(wallet.name, market, position) for wallet, position in held if position]
    idea.your_votes = votes if wallets else None


def _about_site(said: Said) -> Iterator[str]:
    if said is None:
        yield "PNL's site does not list this market, so it has no name or description."
    elif isinstance(said, WetinkError):
        yield said.message
    elif said.is_stale:
        yield "The site says that its figures are stale."


def _remarks(market: Market, chain: ChainFigures, site: SiteFigures | None) -> Iterator[str]:
    if chain.state == "expired":
        yield (
            "Voting has ended, though the site may list it as active. It pays nothing until "
            "someone resolves it."
        )
    elif chain.state == "open" and market.funding:
        yield "The founder has lifted the pool's cap. Both sides can still vote."
    if site is None:
        return
    pairs = {
        "result": (site.resolution, market.resolution),
        "pool": (site.pool_sol, chain.pool_sol),
        "target": (site.target_sol, chain.target_sol),
        "end": (site.ends_at, chain.ends_at),
    }
    if differing := [name for name, (its, true) in pairs.items() if its not in (None, true)]:
        yield f"The site and the chain differ on the {', '.join(differing)}. The chain is right."


def _text(listing: Listing, *, in_full: bool) -> IdeaText:
    return IdeaText(
        name=shown(listing.name, 80),
        symbol=shown(listing.token_symbol, 10),
        category=shown(listing.category, 20),
        stage=shown(listing.stage, 20) if in_full else None,
        description=shown(listing.description, 600 if in_full else 100),
    )


def _site_figures(site: Site, listing: Listing) -> SiteFigures:
    pool = re.fullmatch(r"[0-9]{1,20}", listing.pool_balance)
    target = re.fullmatch(r"([0-9]{1,11}(?:\.[0-9]{1,9})?) SOL", listing.target_pool)
    ends = int(listing.expiry_time.timestamp()) if listing.expiry_time else 0
    return SiteFigures(
        url=site.page_of(listing),
        resolution=RESOLUTIONS.get(listing.resolution),
        pool_sol=_sol(int(pool[0])) if pool else None,
        target_sol=_sol(int(Fraction(target[1]) * 10**SOL.decimals)) if target else None,
        ends_at=timestamp(ends) if 0 < ends < LAST_EXPIRY else None,
        voters=listing.total_participants,
    )


def _chain_figures(market: Market, now: int, *, in_full: bool) -> ChainFigures:
    figures = ChainFigures(
        state="expired" if now >= market.expiry else "full" if market.room == 0 else "open",
        pool_sol=_sol(market.pool),
        target_sol=_sol(market.target),
        ends_at=timestamp(market.expiry),
        yes_shares=_sol(market.shares["yes"]),
        no_shares=_sol(market.shares["no"]),
        founder=market.founder if in_full else None,
        token=market.mint if in_full else None,
    )
    if market.resolution != "unresolved":
        figures.state = market.resolution
    return figures


def _own_vote(wallet: str, market: Market, position: Position) -> OwnVote:
    owed = reward(market, position)
    why = owed.why if owed.token.is_native else f"{owed.why} {closing_words(market)}"
    return OwnVote(
        wallet=wallet,
        side=position.side,
        shares=_sol(position.shares[position.side]),
        paid_sol=_sol(position.invested),
        claimable=amount(owed.token, owed.amount) if owed.amount else None,
        why=None if market.resolution == "unresolved" else why,
    )


def _sol(lamports: int) -> str:
    return decimal(lamports, SOL.decimals)
