"""Balances before and after, held against effects. They serve a simulation and a mined one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from planner.chains.solana.records import Outcome, TokenBalance
from planner.chains.solana.requests import Request
from planner.core.dry_run import StepEffects
from planner.core.effects import Observation
from planner.core.step import Effect
from planner.values import ZERO_ADDRESS, Token

# A holder and a mint. SOL's is the zero address, as a native `Token` has it.
Holding = tuple[str, str]


@dataclass(frozen=True)
class Balances:
    before: Counter[Holding]
    after: Counter[Holding]
    payer: str
    fee: int

    def gain(self, holder: str, mint: str = ZERO_ADDRESS) -> int:
        return self.after[holder, mint] - self.before[holder, mint]

    def rent(self, request: Request) -> int:
        return sum(max(0, self.gain(account)) for account in request.rent)

    def fee_of(self, owner: str) -> int:
        return self.fee if self.payer == owner else 0


def balances_of(keys: Sequence[str], outcome: Outcome) -> Balances | None:
    """None when the node does not give them."""
    sides = []
    for lamports, tokens in (
        (outcome.pre_balances, outcome.pre_token_balances),
        (outcome.post_balances, outcome.post_token_balances),
    ):
        if lamports is None or tokens is None or outcome.fee is None or len(lamports) != len(keys):
            return None
        sides.append(_holdings(zip(keys, lamports, strict=True), tokens))
    return Balances(sides[0], sides[1], keys[0], outcome.fee or 0)


def observe(
    effects: Sequence[Effect],
    request: Request,
    owner: str,
    balances: Balances,
    counted: Mapping[str, int],
    coin: Token,
) -> StepEffects:
    """`counted` has the value afterwards of each of the request's counters that could be read."""
    seen = [_observe(effect, request, owner, balances, counted) for effect in effects]
    explained = Counter({ZERO_ADDRESS: -balances.fee_of(owner) - balances.rent(request)})
    for each in (it for it in seen if it.effect.key not in request.counters):
        if each.effect.kind == "spend":
            explained[each.effect.token.address] -= each.amount or 0
        elif each.effect.party == owner:
            explained[each.effect.token.address] += each.amount or 0
    unnamed = [
        f"a transfer of {coin.show(lost, up=True) if mint == ZERO_ADDRESS else f'the token {mint}'}"
        for holder, mint in balances.before
        if holder == owner and (lost := explained[mint] - balances.gain(owner, mint)) > 0
    ]
    return StepEffects(seen, unnamed)


def _observe(
    effect: Effect, request: Request, owner: str, balances: Balances, counted: Mapping[str, int]
) -> Observation:
    if counter := request.counters.get(effect.key):
        after = counted.get(effect.key)
        return Observation(
            effect=effect,
            amount=None if after is None else after - counter.before,
            log_index=0,
            balance_before=counter.before,
            balance_after=after,
        )
    spends, mint = effect.kind == "spend", effect.token.address
    if accounts := request.lamports.get(effect.key):
        amount = sum(map(balances.gain, accounts)) * (1 if spends else -1)
    elif spends and not effect.token.is_native:
        amount = -balances.gain(owner, mint)
    else:
        amount = balances.gain(effect.party, mint)
    holding = (owner if spends else effect.party, mint)
    return Observation(
        effect=effect,
        amount=max(0, amount),
        log_index=0,
        balance_before=balances.before[holding],
        balance_after=balances.after[holding],
    )


def _holdings(
    lamports: Iterable[tuple[str, int]], tokens: Sequence[TokenBalance]
) -> Counter[Holding]:
    held = Counter({(key, ZERO_ADDRESS): amount for key, amount in lamports})
    for each in tokens:
        held[each.owner or "", each.mint] += each.ui_token_amount.amount
    return held
