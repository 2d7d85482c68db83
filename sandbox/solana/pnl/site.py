"""What PNL's site keeps beside the chain, and what tests can make it do."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from itertools import count
from typing import Any

from solders.pubkey import Pubkey

from sandbox.solana.addresses import Address, to_base58
from sandbox.solana.chain import SOL, LocalSolana
from sandbox.solana.pnl.accounts import RESOLUTIONS, Market, Position
from sandbox.solana.pnl.program import Program
from sandbox.solana.shapes import Json

PITCH: Json = {
    "name": "An idea",
    "description": "Something worth building.",
    "category": "Other",
    "projectType": "Tool",
    "projectStage": "Idea",
    "tokenSymbol": "IDEA",
    "teamSize": 1,
    "targetPoolSol": 5,
    "durationDays": 30,
}


@dataclass
class Listing:
    id: str
    address: str
    pitch: Json
    created: int
    # The indexer's copy of the chain. It keeps a position that a claim has deleted.
    state: Market
    synced: int
    positions: dict[str, Position] = field(default_factory=dict)


class Pnl(Program):
    def __init__(self, chain: LocalSolana) -> None:
        super().__init__(chain)
        self.url = "http://127.0.0.1"
        self.listings: list[Listing] = []
        # The body of each accepted draft, by its id, and each wallet's username.
        self.drafts: dict[str, Json] = {}
        self.usernames: dict[str, str] = {}
        # The SOL that a wallet says it has claimed, by the wallet and the listing's id.
        self.marked_claimed: dict[tuple[str, str], object] = {}
        self.notifications: list[Json] = []
        # The API answers 503, 200 with nonsense, or 429 with this many seconds in Retry-After.
        self.down = self.rubbish = False
        self.retry_after: int | None = None
        self.stale = False
        # Each request's method, path with its query, and body.
        self.requests: list[tuple[str, str, bytes]] = []
        # By route, when its minute ends and how many requests that has had.
        self.windows: dict[str, tuple[int, int]] = {}
        self._ids = count()

    def new_id(self) -> str:
        return sha256(str(next(self._ids)).encode()).hexdigest()[:24]

    def open_market(self, founder: Address | None = None, **pitch: Any) -> str:
        """Create a market and list it. Keywords replace those of PITCH. Returns its address."""
        pitch, listing_id, now = PITCH | pitch, self.new_id(), self.chain.now()
        founder = founder or self.chain.stranger("founder")
        cid = to_base58(b"\x12\x20" + sha256(listing_id.encode()).digest())
        target = int(Decimal(str(pitch["targetPoolSol"])) * SOL)
        address = self.create_market(founder, cid, target, pitch["durationDays"])
        self.listings.append(Listing(listing_id, address, pitch, now, self.market(address), now))
        return address

    def finish_draft(self, draft_id: str, founder: Address, **edits: Any) -> str:
        """The person opens the draft's link, perhaps edits the form, and signs there."""
        return self.open_market(founder, **self.drafts[draft_id]["payload"] | edits)

    def listing(self, id_or_address: str) -> Listing | None:
        return next((it for it in self.listings if id_or_address in (it.id, it.address)), None)

    def freeze(self) -> None:
        """The site keeps today's figures until `stale` is cleared."""
        self.sync()
        self.stale = True

    def sync(self) -> None:
        for each in [] if self.stale else self.listings:
            if self.chain.account(each.address):
                each.state, each.synced = self.market(each.address), self.chain.now()
                each.positions |= {it.user: it for it in self.positions(each.address)}

    def notify(
        self,
        wallet: Address,
        title: str,
        message: str,
        market: str = "",
        kind: str = "market_resolved",
    ) -> Json:
        row: Json = {"_id": self.new_id(), "userId": str(wallet), "type": kind, "isRead": False}
        row |= {"title": title, "message": message, "createdAt": iso(self.chain.now())}
        if about := self.listing(market):
            names = {"marketName": about.pitch["name"], "marketAddress": about.address}
            row["marketId"] = {"_id": about.id, **names}
        self.notifications.append(row)
        return row

    def describe(self, listing: Listing, *, in_full: bool) -> Json:
        pitch, state, held = listing.pitch, listing.state, listing.positions.values()
        shares = state.yes_shares + state.no_shares
        yes_percent = round(100 * state.yes_shares / shares) if shares else 50
        split: Json = {
            "yesVotes": sum(bool(it.yes_shares) for it in held),
            "noVotes": sum(bool(it.no_shares) for it in held),
            "totalYesStake": state.yes_shares / SOL,
            "totalNoStake": state.no_shares / SOL,
            "totalYesShares": str(state.yes_shares),
            "totalNoShares": str(state.no_shares),
            "yesPercentage": yes_percent,
            "noPercentage": 100 - yes_percent,
        }
        founder, resolution = str(Pubkey(state.founder)), RESOLUTIONS[state.resolution]
        shown = {
            "id": listing.id,
            "marketAddress": listing.address,
            **{name: pitch[name] for name in ("name", "description", "category", "tokenSymbol")},
            "stage": pitch["projectStage"],
            "targetPool": f"{Decimal(state.target) / SOL:f} SOL",
            "poolBalance": str(state.pool_balance),
            "poolProgressPercentage": min(100, 100 * state.pool_balance // state.target),
            "totalParticipants": len(held),
            "expiryTime": iso(state.expiry),
            "metadataUri": state.uri,
            "resolution": resolution,
            "pumpFunTokenAddress": str(Pubkey(state.mint)) if state.mint else None,
            "lastSyncedAt": iso(listing.synced),
            "isStale": self.stale,
            **(split if state.resolution else dict.fromkeys(split)),
        }
        # The phase is stored as a number, and only the list puts a word in place of 0.
        if not in_full:
            phase = state.phase or "Prediction"
            return shown | {"phase": phase, "status": resolution, "createdAt": iso(listing.created)}
        return shown | {
            "phase": state.phase,
            "status": "resolved" if state.resolution else "active",
            "founderWallet": founder,
            "founderUsername": self.usernames.get(founder),
        }


def iso(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
