"""Holds what Wetink said against anvil's own receipts.

The wallet knows which plan each of its transactions was for, and the stand-ins know what they
were posted and what they sent. The tokens' own events say what moved.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from eth_utils import keccak

from sandbox.chain import LocalChain

APPROVE = "0x" + keccak(text="approve(address,uint256)")[:4].hex()
TRANSFER, APPROVAL = (
    "0x" + keccak(text=f"{event}(address,address,uint256)").hex()
    for event in ("Transfer", "Approval")
)
# A chain's id and a token's address.
Asset = tuple[int, str]
_turns = count()


@dataclass(frozen=True)
class Sent:
    chain: LocalChain
    hash: str
    # The contract and the function of each call that the wallet was asked for.
    steps: Sequence[tuple[str, str]] = ()
    turn: int = field(default_factory=lambda: next(_turns))


@dataclass
class Story:
    """What was asked for, what was sent for it, and what Wetink said of it."""

    holder: str
    # What each leg spends, in order.
    spends: Sequence[Asset]
    # The first leg spends this much, and an order up to this much.
    raw: int
    # Plans in one lane share their allowances.
    lane: int = 0
    plan_id: str = ""
    sent: list[Sent] = field(default_factory=list)
    # How many times an order was posted, taken or not. None for any other plan.
    posts: int | None = None
    status: str = "missing"
    hashes: Sequence[str] = ()
    # The height of its last leg's chain when Wetink was first heard to say "confirmed".
    confirmed_by: int | None = None


@dataclass(frozen=True)
class Mined:
    sent: Sent
    block: int
    # A Safe's transaction succeeds even if its calls fail, so only an event shows this.
    took_effect: bool
    paid: Counter[Asset]
    received: Counter[Asset]


@dataclass
class Verdict:
    transactions: int = 0
    # Each holds plan ids. Lost: no longer known, or not said to have got as far as it did.
    lost: list[str] = field(default_factory=list)
    sent_twice: list[str] = field(default_factory=list)
    overspent: list[str] = field(default_factory=list)
    falsely_confirmed: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.lost or self.sent_twice or self.overspent or self.falsely_confirmed)


def height(chain: LocalChain) -> int:
    return int(chain.rpc("eth_blockNumber"), 16)


def judge(stories: Sequence[Story]) -> Verdict:
    verdict = Verdict()
    for story in stories:
        mined = [_read(each, story.holder) for each in story.sent]
        verdict.transactions += len(mined)
        legs = [[each for each in mined if each.paid[asset]] for asset in story.spends]
        repeats = max(story.posts or 0, *map(len, legs)) > 1 or _repeats(story, mined, stories)
        for found, plan_ids in (
            (_is_lost(story, legs), verdict.lost),
            (repeats, verdict.sent_twice),
            (_overspends(story, mined), verdict.overspent),
            (_is_unproven(story, legs[-1]), verdict.falsely_confirmed),
        ):
            if found:
                plan_ids.append(story.plan_id)
    return verdict


def _is_lost(story: Story, legs: Sequence[Sequence[Mined]]) -> bool:
    if legs[-1]:
        return story.status != "confirmed"
    return story.status == "missing" or (any(legs) and story.status not in ("partial", "confirmed"))


def _is_unproven(story: Story, moves: Sequence[Mined]) -> bool:
    early = story.confirmed_by is not None and all(it.block > story.confirmed_by for it in moves)
    unnamed = all(it.sent.hash not in story.hashes for it in moves)
    return early or (story.status == "confirmed" and unnamed)


def _overspends(story: Story, mined: Sequence[Mined]) -> bool:
    """A later leg may spend only what this plan's own transactions brought in."""
    first, *later = story.spends
    most = {asset: sum(it.received[asset] for it in mined) for asset in later} | {first: story.raw}
    paid = sum((each.paid for each in mined), Counter())
    return any(amount > most.get(asset, 0) for asset, amount in paid.items())


def _repeats(story: Story, mined: Sequence[Mined], stories: Sequence[Story]) -> bool:
    beside = [each for each in stories if each.lane == story.lane and each is not story]
    others = [sent.turn for each in beside for sent in each.sent]
    turns: dict[tuple[int, str, str], int] = {}
    for sent in (each.sent for each in mined if each.took_effect):
        for to, function in sent.steps:
            step = (sent.chain.chain_id, to, function)
            # Another plan may have replaced or used the allowance, which must then be given anew.
            if step in turns and not (
                function == APPROVE and any(turns[step] < it < sent.turn for it in others)
            ):
                return True
            turns[step] = sent.turn
    return False


def _read(sent: Sent, holder: str) -> Mined:
    receipt = sent.chain.rpc("eth_getTransactionReceipt", sent.hash)
    events = [log for log in receipt["logs"] if log["topics"][0] in (TRANSFER, APPROVAL)]
    mined = Mined(sent, int(receipt["blockNumber"], 16), bool(events), Counter(), Counter())
    for log in (each for each in events if each["topics"][0] == TRANSFER):
        for party, sums in zip(log["topics"][1:], (mined.paid, mined.received), strict=True):
            if int(party, 16) == int(holder, 16):
                sums[asset_on(sent.chain, log["address"])] += int(log["data"], 16)
    return mined


def asset_on(chain: LocalChain, token: str) -> Asset:
    return chain.chain_id, token.lower()
