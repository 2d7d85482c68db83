"""From quotes and an intent to steps. Pure: preparing and rebuilding both use it."""

from collections.abc import Iterable, Iterator

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.approvals import approval_steps
from planner.config.catalog import Chain
from planner.core.build import Build, Terms
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.summary import summarise
from planner.products.vaults.wrapping import after_wrapping
from planner.values import Call, Token
from planner.venues.autopools import abi, sequences
from planner.venues.autopools.describe import describe
from planner.venues.autopools.direct import rewarder_step
from planner.venues.autopools.layout import Layout
from planner.venues.autopools.reads import Quote
from planner.venues.autopools.sequences import Sequence
from planner.venues.autopools.warnings import lacks_rewarder, pool_warnings


def build(quote: Quote, intent: VaultIntent, terms: Terms) -> Build:
    if quote.swap and intent.action == "deposit" and intent.paid_in.is_native:
        return _wrap_first(quote, quote.swap.sell, intent, terms)
    warnings, deadline = pool_warnings(quote, intent), _deadline(quote, terms)
    if lacks_rewarder(quote, intent):
        sequence = None
    elif intent.action == "unstake":
        steps = _in_order(_unstake_steps(quote, intent, deadline))
        return Build(summary=summarise(quote.chain, intent), steps=steps, warnings=tuple(warnings))
    elif intent.action == "stake":
        sequence = sequences.stake(quote, intent)
    elif quote.preview is None:
        sequence = None
    else:
        action = sequences.deposit if intent.action == "deposit" else sequences.withdraw
        sequence = action(quote, intent, terms, deadline)
    return _build([quote], intent, sequence, deadline, warnings)


def build_move(
    source: Quote, target: Quote, carried: int, intent: VaultIntent, terms: Terms
) -> Build:
    out, into = intent.halves(carried)
    warnings = dict.fromkeys([*pool_warnings(source, out), *pool_warnings(target, into)])
    quoted = None not in (source.preview, target.preview) and not lacks_rewarder(target, into)
    sequence = sequences.move(source, target, intent, terms) if quoted else None
    return _build([source, target], intent, sequence, _deadline(source, terms), warnings)


def router_step(
    chain: Chain,
    layouts: list[Layout],
    action: str,
    owner: str,
    sequence: Sequence,
    deadline: int,
    tokens: Iterable[Token] = (),
) -> Step:
    data = abi.MULTICALL.encode([abi.EXPIRATION.encode(deadline), *sequence.calls])
    call = Call(to=layouts[0].router, data=to_hex(data), value=sequence.value)
    named = [chain.native, *tokens, *(effect.token for effect in sequence.effects)]
    return Step(
        id=action,
        chain_id=chain.id,
        call=call,
        title=action.capitalize(),
        decoded=describe(call, layouts, named, owner),
        deadline=deadline,
        effects=tuple(sequence.effects),
    )


def _deadline(quote: Quote, terms: Terms) -> int:
    return terms.deadline_by(quote.ends_at) if quote.ends_at else terms.deadline


def _wrap_first(quote: Quote, wrapped: Token, intent: VaultIntent, terms: Terms) -> Build:
    """The router delegatecalls a swapper that is not payable, so a call with ETH cannot swap."""
    chain, sequence = quote.chain, sequences.wrap(quote, wrapped, intent)
    step = router_step(chain, [quote.layout], "wrap", intent.owner, sequence, terms.deadline)
    step = step.model_copy(update={"title": f"Wrap {chain.native_symbol} into {wrapped.symbol}"})
    enter = build(quote, intent.paid_with(wrapped), terms)
    return after_wrapping(chain, intent, step, enter)


def _in_order(steps: Iterable[Step]) -> tuple[Step, ...]:
    """A report lists like steps by their ids, and takes one that was passed over as not needed."""
    return tuple(sorted(steps, key=lambda step: step.id))


def _unstake_steps(quote: Quote, intent: VaultIntent, deadline: int) -> Iterator[Step]:
    """One for each rewarder that it draws on."""
    chain, layout, owner = quote.chain, quote.layout, intent.owner
    for draw in sequences.draws(quote, intent.shares or 0):
        sequence = sequences.unstake(layout, owner, draw)
        step_id = "unstake" if draw.rewarder == layout.rewarder else f"unstake_{draw.rewarder}"
        if layout.registered:
            step = router_step(chain, [layout], "unstake", owner, sequence, deadline)
            yield step.model_copy(update={"id": step_id})
        else:
            data = abi.WITHDRAW_STAKE.encode(owner, draw.shares, False)
            yield rewarder_step(chain, step_id, layout.share, draw.rewarder, data, sequence.effects)


def _unstake_ahead(quote: Quote, owner: str, sequence: Sequence) -> Iterator[Step]:
    """Like an approval, each only makes way for the exit, and drops out once it has."""
    layout = quote.layout
    for draw in sequence.unstaked_ahead:
        data = abi.WITHDRAW_STAKE.encode(owner, draw.shares, False)
        # No balances are read around such a step.
        effects = [sequences.unstaked(layout, owner, draw).model_copy(update={"ledgers": ()})]
        step_id = f"unstake_{draw.rewarder}"
        step = rewarder_step(quote.chain, step_id, layout.share, draw.rewarder, data, effects)
        yield step.model_copy(update={"is_approval": True})


def _build(
    quotes: list[Quote],
    intent: VaultIntent,
    sequence: Sequence | None,
    deadline: int,
    warnings: Iterable[PlanWarning],
) -> Build:
    first = quotes[0]
    chain, swap = first.chain, first.swap
    if sequence is None:
        return Build(summary=summarise(chain, intent), warnings=tuple(warnings))
    layouts, swapped = [each.layout for each in quotes], (swap.sell, swap.buy) if swap else ()
    step = router_step(chain, layouts, intent.action, intent.owner, sequence, deadline, swapped)
    spend = sequence.effects[0]
    drawn = spend.party == first.layout.router and not spend.token.is_native
    approvals = approval_steps(chain, intent.owner, spend, first.allowance) if drawn else []
    return Build(
        summary=summarise(chain, intent, sequence.effects),
        steps=(*approvals, *_in_order(_unstake_ahead(first, intent.owner, sequence)), step),
        warnings=tuple(warnings),
    )
