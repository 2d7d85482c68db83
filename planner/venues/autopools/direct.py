"""Calls straight to a rewarder, for what the router will not do. They carry no deadline.

The router neither unstakes nor claims for a pool that the registry has dropped, and its claim takes
every reward at once, a locked one too.
"""

from collections.abc import Iterable

from planner.chains.evm.abi.codec import to_hex
from planner.config.catalog import Chain
from planner.core.step import Effect, Step
from planner.values import Call, Token
from planner.venues.autopools import abi


def rewarder_step(
    chain: Chain, step_id: str, share: Token, rewarder: str, data: bytes, effects: Iterable[Effect]
) -> Step:
    title, sentence = _describe(share, rewarder, data)
    return Step(
        id=step_id,
        chain_id=chain.id,
        call=Call(to=rewarder, data=to_hex(data)),
        title=title,
        decoded=(sentence,),
        effects=tuple(effects),
    )


def _describe(share: Token, rewarder: str, data: bytes) -> tuple[str, str]:
    if found := abi.WITHDRAW_STAKE.arguments(data):
        shares = share.show(found[1], up=True)
        return "Unstake", f"Unstake {shares} from the rewarder {rewarder}, paid to {found[0]}."
    if found := abi.GET_REWARD.arguments(data) or abi.GET_EXTRA_REWARD.arguments(data):
        what = f"{share.symbol} rewards"
        return f"Claim {what}", f"Claim the {what} from {rewarder}, paid to {found[1]}."
    raise ValueError(f"no words for the rewarder call {to_hex(data[:4])}")
