"""What each condition makes of one vault, or of a peg. Pure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from planner.chains.evm.rpc.prices import lost_peg, price_doubt
from planner.core.watch import Watch
from planner.products.vaults.insights import Unknown, Yield
from planner.products.vaults.interface import VaultState
from planner.products.vaults.reads.listing import percentage
from planner.products.vaults.risk import Liquidity
from planner.products.watches.interface import Verdict
from planner.products.watches.vault_facts import VaultFacts

# A figure must recover by this much before it can be news again, or one that hovers would be
# news at every check. The first is in points of APY.
APY_RECOVERY = Decimal("0.25")
LIQUIDITY_RECOVERY = Decimal("1.1")


@dataclass(frozen=True)
class Finding:
    # None for no news. What is remembered stands for "this has been told".
    news: str | None
    memory: Any
    arguments: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    watch: Watch
    facts: VaultFacts
    state: VaultState
    # What was remembered of this vault.
    before: Any

    @property
    def level(self) -> Decimal:
        return Decimal(self.watch.terms.level or 0)

    @property
    def name(self) -> str:
        return f"{self.state.tokens.share.symbol} on {self.facts.chain.name}"

    def crossing(self, news: str, *, met: bool, over: bool, **arguments: str) -> Finding:
        """News when it is first met, and not again until it has been over."""
        told = met or (bool(self.before) and not over)
        return Finding(news if met and not self.before else None, told or None, arguments)


def apy_below(case: Case) -> Finding | Unknown:
    if isinstance(apy := _apy(case.facts, case.state), Unknown):
        return apy
    news = f"The APY of {case.name} is {percentage(apy)}%, under your {case.level}%."
    return case.crossing(news, met=apy < case.level, over=apy >= case.level + APY_RECOVERY)


def better_vault(case: Case) -> Finding | Unknown:
    if isinstance(own := _apy(case.facts, case.state), Unknown):
        return own
    rivals = [
        (apy, each.tokens.share)
        for each in case.facts.states[case.watch.owner].values()
        if isinstance(each, VaultState) and each.status == "open" and each is not case.state
        if each.tokens.asset.address == case.state.tokens.asset.address
        if isinstance(apy := _apy(case.facts, each, entering=True), Decimal)
    ]
    if not rivals:
        return Unknown("No other open vault of that asset on that chain has a known APY.")
    apy, best = max(rivals, key=lambda each: each[0])
    news = (
        f"{best.symbol} pays {percentage(apy)}%, against {percentage(own)}% for {case.name}. "
        "A higher rate may mean more risk."
    )
    met, over = apy - own >= case.level, apy - own < case.level - min(APY_RECOVERY, case.level / 2)
    arguments = {"from_vault": case.state.tokens.share.address, "to_vault": best.address}
    # The vault that was told of has not fallen behind just because it cannot be read.
    told = case.facts.states[case.watch.owner].get(case.before)
    seen = _apy(case.facts, told, entering=True) if isinstance(told, VaultState) else told
    found = case.crossing(news, met=met, over=over and not isinstance(seen, Unknown), **arguments)
    return replace(found, memory=found.memory and (best.address if met else case.before))


def vault_paused(case: Case) -> Finding | Unknown:
    if (status := case.state.status) == "unknown":
        return Unknown("Its status could not be read.")
    news = f"{case.name} is not open: it is {status.replace('_', ' ')}."
    return case.crossing(news, met=status != "open", over=status == "open")


def vault_illiquid(case: Case) -> Finding | Unknown:
    asset, held = case.state.tokens.asset, case.state.value
    found = case.facts.liquidity.get(case.watch.owner, {}).get(
        case.state.tokens.share.address, Liquidity()
    )
    if held == 0:
        return Finding(None, None)
    # A gate or a loan can hold the wallet back where the vault has cash.
    free = min((it for it in (found.holder, found.vault) if it is not None), default=None)
    if free is None or held is None:
        return Unknown("It does not say how much could leave it.")
    # A vault's own figure for a holder can be short of the holding by rounding alone.
    wanted = held * case.level / 100 * Decimal("0.999")
    news = f"Only {asset.show(free)} could leave {case.name} now, and you hold {asset.show(held)}."
    recovered = min(wanted * LIQUIDITY_RECOVERY, held * Decimal("0.9999"))
    return case.crossing(news, met=free < wanted, over=free >= recovered)


def price_falls(case: Case) -> Finding | Unknown:
    """From the highest since it was last told, so that a slow slide is noticed too."""
    if (price := case.state.price) is None:
        return Unknown("Its share price could not be read.")
    high = max(int(case.before or 0), price)
    fall = Decimal(high - price) * 100 / (high or 1)
    if fall < case.level:
        return Finding(None, str(high))
    return Finding(f"The share price of {case.name} has fallen {percentage(fall)}%.", str(price))


RULES: dict[str, Callable[[Case], Finding | Unknown]] = {
    each.__name__: each
    for each in (apy_below, better_vault, vault_paused, vault_illiquid, price_falls)
}


def judge_vaults(watch: Watch, facts: VaultFacts) -> Verdict:
    """With no target, for every listed vault that the wallet holds."""
    states, target = facts.states[watch.owner], watch.terms.target
    memory, found, problems = dict(watch.memory), [], {}
    for vault in [target] if target else states:
        state = states.get(vault, Unknown("It is not listed any more, or its venue is off."))
        if isinstance(state, VaultState) and not target:
            if state.holdings is None:
                state = Unknown("What the wallet holds of it could not be read.")
            elif not state.holdings.shares:
                memory.pop(vault, None)
                continue
        rule, before = RULES[watch.terms.condition], memory.get(vault)
        finding = state if isinstance(state, Unknown) else rule(Case(watch, facts, state, before))
        if isinstance(finding, Finding):
            memory[vault] = finding.memory
            found += [finding] if finding.news else []
        else:
            listed = facts.chain.vault(vault)
            problems[vault] = f"{listed.symbol if listed else vault}: {finding.reason}"
    return Verdict(
        memory={vault: kept for vault, kept in memory.items() if kept is not None},
        news=" ".join(each.news or "" for each in found) or None,
        arguments=found[0].arguments if found else {},
        problem=" ".join(problems.values()) or None,
        unchecked=() if target else tuple(problems),
    )


def judge_peg(watch: Watch, facts: VaultFacts) -> Verdict:
    chain = facts.chain
    listed = chain.token(watch.terms.target or "")
    if listed is None or not (listed.usd_feed or listed.usdc):
        return Verdict(problem="The token is not listed with a price feed any more.")
    if doubt := price_doubt(chain, facts.prices, listed.as_token()):
        return Verdict(problem=f"There is no price, since {doubt}.")
    price = lost_peg(chain, facts.prices, listed.as_token())
    if price is None:
        return Verdict(memory={})
    dollars = Decimal(price.numerator) / price.denominator
    if watch.memory or dollars >= Decimal(watch.terms.level or 0):
        return Verdict()
    news = f"{listed.symbol} on {chain.name} is worth ${dollars:.4f}, by Chainlink's feed."
    return Verdict(memory={"told": True}, news=news)


def _apy(facts: VaultFacts, state: VaultState, *, entering: bool = False) -> Decimal | Unknown:
    """What the wallet's own shares earn, or else what a deposit, which is staked, would."""
    earns = facts.yields.get(state.tokens.share.address, Unknown("It has no APY."))
    if not isinstance(earns, Yield):
        return earns
    held, staked = state.holdings, Decimal(1)
    if held and held.shares and not entering:
        staked = held.staked_part
    apy = earns.earned(staked)
    return Unknown("What its staking pays is unknown.") if apy is None else apy
