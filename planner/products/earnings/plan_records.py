"""A transaction as its plan observed it, for when the node has neither its logs nor its receipt."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from planner.products.earnings.books import OpenBook
from planner.products.earnings.own_plans import MinedStep
from planner.products.vaults.intents import ClaimIntent
from planner.store.ledger import Movement, Record


def as_recorded(steps: Sequence[MinedStep], at: int, books: Mapping[str, OpenBook]) -> Record:
    done = steps[0].settlement
    return Record(
        hash=steps[0].hash,
        block=done.block_number,
        position=max(0, done.log_index or 0),
        at=at,
        gas=done.gas_paid,
        vaults=tuple(dict.fromkeys(it for each in steps for it in each.vaults if it in books)),
        movements=tuple(it for each in steps for it in _movements(each, books)),
    )


def _movements(step: MinedStep, books: Mapping[str, OpenBook]) -> Iterator[Movement]:
    vaults = [it for it in step.vaults if it in books]
    net: Counter[str] = Counter()
    for token, sign, raw, _ in step.moved():
        net[token.address] += sign * (raw or 0)
        # A plan does not say which of its vaults paid what.
        if isinstance(step.leg, ClaimIntent) and raw:
            yield Movement(vault=vaults[0], kind="reward", shares=0, assets=raw, token=token)
    for vault in vaults:
        held = books[vault]
        if shares := net[vault]:
            paid = net[held.tokens.asset.address]
            assets = abs(paid) if paid * shares < 0 else None
            kind = "deposit" if shares > 0 else "withdraw"
            if held.tokens.rebases:
                # A plan counts such a token one for one with its asset, and not in shares.
                yield Movement(vault=vault, kind=kind, shares=None, assets=abs(shares))
            elif held.counts_shares:
                yield Movement(vault=vault, kind=kind, shares=abs(shares), assets=assets)
            elif assets:
                yield Movement(vault=vault, kind=kind, shares=None, assets=assets)
