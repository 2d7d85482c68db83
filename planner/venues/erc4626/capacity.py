"""How much a vault will take or pay now, once it has refused a plan.

Its `max` views are only a first guess: Morpho's Vault V2 always answers 0, and others round or
overstate. A dry run of the call itself decides.
"""

from bisect import bisect_left
from collections.abc import Awaitable, Callable, Sequence

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.simulate import CallResults, simulate
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.rules import full_warning, illiquid_warning, lasting_room
from planner.values import Call
from planner.venues.erc4626 import abi, calls, reads

# A search tries only round figures of this many digits, which takes about 16 dry runs.
DIGITS = 4
# It starts from a hundredth of a token, below which rounding alone can fail a call.
SMALLEST_PART = 100


async def shortage(
    node: Node, intent: VaultIntent, before: Sequence[Call], block: int
) -> PlanWarning | None:
    depositing, vault = intent.action == "deposit", intent.vault
    view = (
        Read(vault, erc4626.MAX_DEPOSIT, (intent.receiver,))
        if depositing
        else Read(vault, erc4626.MAX_WITHDRAW, (intent.owner,))
    )
    worth = Read(vault, erc4626.TO_ASSETS, (intent.shares or 0,))
    total = Read(vault, erc4626.TOTAL_ASSETS)
    questions = [view, worth, total, Read(vault, abi.API_VERSION)]
    readings = await read_all(node, questions, intent.owner, block)
    loss_bps = calls.rounding_bps(intent, bears_losses=reads.bears_losses(vault, readings))

    async def attempt(assets: int) -> CallResults:
        data = (
            calls.deposit(intent, assets)
            if depositing
            else calls.withdraw(intent, assets, loss_bps)
        )
        sent = [*before, Call(to=vault, data=to_hex(data))]
        run = await simulate(node, [(intent.owner, call) for call in sent], block)
        if run.status == "skipped":
            raise WetinkError("read_failed", run.cause or "", "Try again.")
        return run

    asked, guess = intent.amount or readings[worth], readings.get(view) or 0
    if (refusal := await attempt(asked)).status == "passed":
        return None
    if 0 < guess < asked and (await attempt(guess)).status == "passed":
        most = guess
    else:
        most = await _search(attempt, max(1, 10**intent.asset.decimals // SMALLEST_PART), asked)
    cause = explain_revert(refusal.revert, abi.ERRORS)
    # When nothing passes, only the vault's own word shows that the size is what is wrong.
    if not most and cause != (abi.FULL if depositing else abi.ILLIQUID):
        return None
    if depositing:
        return full_warning(intent, most, lasting_room(most, readings.get(total)))
    return illiquid_warning(intent, most, None if cause == abi.ILLIQUID else f"For more, {cause}.")


async def _search(
    attempt: Callable[[int], Awaitable[CallResults]], least: int, refused: int
) -> int:
    """The largest round figure from `least` up that passes, or 0."""
    if least >= refused or (await attempt(least)).status != "passed":
        return 0
    ranks = range(10**DIGITS * len(str(refused)))
    low, high = (bisect_left(ranks, each, key=_round_figure) for each in (least, refused))
    while high - low > 1:
        middle = (low + high) // 2
        if (await attempt(_round_figure(middle))).status == "passed":
            low = middle
        else:
            high = middle
    return _round_figure(low)


def _round_figure(rank: int) -> int:
    """0, 1, ... 9999, 10000, 10010, ...: every number of at most `DIGITS` significant digits."""
    first = int(10 ** (DIGITS - 1))
    zeros, step = divmod(max(0, rank - first), 9 * first)
    return min(rank, first + step) * int(10**zeros)
