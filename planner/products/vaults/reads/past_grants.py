"""What the owner's earlier plans left on a chain, in contracts that a venue may have replaced.

The chain cannot be asked where someone has staked or whom they have approved, only whether.
"""

from collections import Counter
from dataclasses import dataclass

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.rpc.multicall import Read
from planner.context import Context
from planner.core.leftovers import slippage_room
from planner.products.vaults.rules import allowance_read
from planner.values import Grant, Token

MOST_PLANS = 200


@dataclass(frozen=True)
class PastGrants:
    # A vault's share token, and a contract in which it was staked.
    stakes: dict[tuple[Token, str], Read]
    grants: dict[Grant, Read]
    # The tokens that claims have paid.
    rewards: dict[Token, Read]
    # The most of each allowance that an ordinary exit has left unused.
    slippage_room: Counter[Grant]

    @property
    def reads(self) -> list[Read]:
        return [*self.stakes.values(), *self.grants.values(), *self.rewards.values()]


async def find_past_grants(context: Context, chain_id: int, owner: str | None) -> PastGrants:
    past = PastGrants({}, {}, {}, Counter())
    if owner is None:
        return past
    for plan in await context.plans.look(lambda store: store.signed(owner, MOST_PLANS)):
        if plan.intent.chain_id == chain_id:
            for grant, room in slippage_room(plan).items():
                past.slippage_room[grant] = max(room, past.slippage_room[grant])
        own = (each for each in plan.successes if each.step.actor is None)
        for effect in (seen.effect for each in own for seen in each.observations):
            if (effect.chain_id or plan.intent.chain_id) != chain_id:
                continue
            if effect.kind == "allowance":
                grant = Grant(token=effect.token, spender=effect.party)
                past.grants[grant] = allowance_read(effect.token, owner, effect.party)
            if plan.intent.action == "claim":
                past.rewards[effect.token] = Read(effect.token.address, BALANCE_OF, (owner,))
            for ledger in set(effect.ledgers) - {effect.token.address}:
                past.stakes[effect.token, ledger] = Read(ledger, BALANCE_OF, (owner,))
    return past
