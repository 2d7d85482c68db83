"""From "get it to me on Arbitrum" to a breakdown that adds up, and to a plan."""

import asyncio
from dataclasses import dataclass, replace

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Fee, Terms
from planner.core.plan import Plan
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.lifecycle.accounts import find_receiver
from planner.lifecycle.attempts import cancel
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.lifecycle.simulate_and_check import deadline
from planner.products.cash_out.bridge import BridgeFees, BridgeRoute
from planner.products.cash_out.build import SLIPPAGE, payout, wrong_token
from planner.products.cash_out.intents import CashOutIntent, Speed
from planner.products.cash_out.quote import read_balances, read_bridge_route, require_speed
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import vault_venue
from planner.products.vaults.legs import unsized
from planner.products.vaults.resolve import find_vault
from planner.text import quoted
from planner.values import BPS, Token, less

BRIDGE = "cctp"
SPEEDS: dict[str, Speed] = {"fast": "fast", "standard": "standard"}


@dataclass(frozen=True)
class CashOutRequest:
    """A tool's arguments, as they were typed."""

    chain: str | int
    to_chain: str | int
    amount: Typed | None
    receive: Typed | None
    receiver: str | None
    from_vault: str | None
    speed: str | None


@dataclass(frozen=True)
class Sums:
    """debit - fees = least, and debit + remaining = balance."""

    bridge_fees: BridgeFees
    debit: int
    fees: tuple[Fee, ...]
    balance: int

    @property
    def least(self) -> int:
        return self.debit - sum(fee.amount for fee in self.fees)


@dataclass(frozen=True)
class Sized:
    intent: CashOutIntent
    bridge_route: BridgeRoute
    # For each speed on offer: what was asked, and a full exit.
    sums: dict[Speed, Sums]
    full: dict[Speed, Sums]

    @property
    def warnings(self) -> tuple[PlanWarning, ...]:
        debit = self.sums[self.intent.speed].debit
        return (
            *wrong_token(self.intent),
            *self.bridge_route.send(self.intent, debit, None).warnings,
        )


@dataclass(frozen=True)
class _Funds:
    """What can be debited. An exit by shares may pay as little as `least`."""

    amount: int
    least: int
    shares: int | None = None
    empties: bool = False


async def prepare_cash_out(
    context: Context, request: CashOutRequest, replaces: Plan | None = None
) -> tuple[Plan, Sized]:
    """`replaces` has just been searched for. It is cancelled first, so only one can be signed."""
    if request.amount is None and request.receive is None:
        hint = 'amount is what leaves, and "max" takes everything; receive is what must arrive.'
        raise WetinkError("invalid_argument", "Say how much: give either amount or receive.", hint)
    sized = await size_cash_out(context, request)
    intent = sized.intent
    if not (intent.bridges or intent.exit) and intent.receiver == intent.owner:
        message = "That USDC is already in the owner's wallet on that chain."
        raise WetinkError("invalid_argument", message, "Name a receiver, a vault or another chain.")
    if not sized.sums[intent.speed].debit:
        where = intent.exit.share.symbol if intent.exit else "the wallet"
        message = f"The owner has no {intent.token.symbol} in {where} on this chain to cash out."
        hint = "get_positions shows what is held. Bridged USDC.e or USDbC must be swapped first."
        raise WetinkError("insufficient_balance", message, hint)
    if intent.exit and not (intent.bridges or wrong_token(intent)):
        paid_to = {"receiver": intent.receiver, "receiver_name": intent.receiver_name}
        plan = await draft_plan(context, intent.exit.model_copy(update=paid_to))
    else:
        plan = await draft_plan(context, intent)
    if replaces and replaces.intent.owner != intent.owner:
        message = f"{replaces.id} is another wallet's plan."
        hint = f"Call again for its wallet, {replaces.intent.owner}, or else cancel it first."
        raise WetinkError("invalid_argument", message, hint)
    plan.replaces = replaces.id if replaces else None
    if replaces and not plan.baseline.halted:
        await cancel(context, replaces.id, successor=plan.id)
    return await keep_plan(context, plan), replace(sized, sums=_as_built(plan, sized))


async def size_cash_out(context: Context, request: CashOutRequest) -> Sized:
    """With neither an amount nor what to receive, it is a full exit."""
    if request.amount is not None and request.receive is not None:
        hint = "amount is what leaves; receive is what must arrive."
        raise WetinkError("invalid_argument", "Give either amount or receive, not both.", hint)
    intent = await _resolve(context, request)
    size = _parse_size(request, intent.token)
    bridge_route, whole, rounding = await asyncio.gather(
        read_bridge_route(context, intent),
        _all(context, intent),
        _rounding_bps(context, intent, size),
    )
    if request.speed is None and intent.speed not in bridge_route.fees_by_speed:
        intent = intent.model_copy(update={"speed": "standard"})
    require_speed(bridge_route.fees_by_speed, intent.speed)

    part = await _part(context, intent, whole, size) if isinstance(size, Portion) else None

    def funds(bridge_fees: BridgeFees) -> _Funds:
        if isinstance(size, Portion):
            return part or whole
        # Leaving by shares leaves no dust behind.
        if request.receive is None and size == whole.amount:
            return whole
        debit = size if request.receive is None else _debit_for(size, bridge_fees, rounding)
        return _Funds(debit, less(debit, rounding))

    def sums(bridge_fees: BridgeFees, taken: _Funds) -> Sums:
        room = taken.amount - taken.least
        slippage = (Fee(token=intent.token, amount=room, **SLIPPAGE),) if room else ()
        fees = (*slippage, *bridge_fees.fees(intent.token, taken.amount))
        return Sums(bridge_fees, taken.amount, fees, whole.amount)

    return Sized(
        _with_size(intent, funds(bridge_route.fees_by_speed[intent.speed])),
        bridge_route,
        {
            speed: sums(bridge_fees, funds(bridge_fees))
            for speed, bridge_fees in bridge_route.fees_by_speed.items()
        },
        {
            speed: sums(bridge_fees, whole)
            for speed, bridge_fees in bridge_route.fees_by_speed.items()
        },
    )


def _as_built(plan: Plan, sized: Sized) -> dict[Speed, Sums]:
    """The plan read its quotes a moment later, and its own figures are the ones to show."""
    draft, speed = plan.baseline, sized.intent.speed
    if not draft.steps:
        return sized.sums
    arrival, fees = draft.payments[-1], draft.fees
    if not sized.intent.bridges and (room := arrival.expected - arrival.limit):
        fees = (Fee(token=arrival.token, amount=room, **SLIPPAGE),)
    debit = arrival.limit + sum(fee.amount for fee in fees)
    return sized.sums | {speed: replace(sized.sums[speed], debit=debit, fees=fees)}


async def _resolve(context: Context, request: CashOutRequest) -> CashOutIntent:
    chain = context.node(context.chain(request.chain).id).chain
    to_chain = context.chain(request.to_chain)
    owner, usdc = await context.require_owner(), chain.usdc
    if usdc is None:
        message = f"No USDC of Circle's own is listed on {chain.name}."
        raise WetinkError("no_bridge", message, "The chain's `tokens` setting decides that.")
    if chain.id != to_chain.id and BRIDGE not in (context.settings.venues or [BRIDGE]):
        message = "Cash-outs to another chain are switched off."
        raise WetinkError("venue_unavailable", message, f"The `venues` setting lacks {BRIDGE}.")
    receiver, name = owner, None
    if request.receiver is not None:
        receiver, name = await find_receiver(context, to_chain, request.receiver, chain)
    elif to_chain.family != chain.family:
        raise WetinkError(
            "invalid_argument",
            f"The owner's address does not exist on {to_chain.name}, so this needs a receiver.",
            f"Ask the user which address on {to_chain.name}. It must be a saved receiver, even if "
            "it is a linked wallet.",
        )
    leave = await _exit(context, chain, owner, request.from_vault) if request.from_vault else None
    return CashOutIntent(
        venue=BRIDGE,
        chain_id=chain.id,
        to_chain_id=to_chain.id,
        to_chain_name=to_chain.name,
        owner=owner,
        receiver=receiver,
        receiver_name=name,
        token=usdc,
        amount=None,
        exit=leave,
        slippage_bps=leave.slippage_bps if leave else 0,
        speed=_parse_speed(request.speed),
    )


async def _exit(context: Context, chain: Chain, owner: str, typed: str) -> VaultIntent:
    vault = await find_vault(context, context.node(chain.id), typed)
    asset, share = vault.tokens.asset, vault.tokens.share
    listed = chain.token(asset.address)
    if listed is None or listed.usdc is None:
        raise WetinkError(
            "token_not_supported",
            f"{share.symbol} pays {asset.symbol}, and a cash-out is in USDC.",
            'Withdraw it first with prepare_withdraw; an Autopool can pay token "USDC".',
        )
    return unsized("withdraw", chain, vault, owner, context.settings.policy.default_slippage_bps)


def _parse_speed(typed: str | None) -> Speed:
    if speed := SPEEDS.get((typed or "fast").strip().lower()):
        return speed
    message = f"There is no speed {quoted(typed)}."
    raise WetinkError("invalid_argument", message, f"Choose from: {', '.join(SPEEDS)}.")


def _parse_size(request: CashOutRequest, usdc: Token) -> int | Portion:
    if request.receive is None:
        return parse_amount("max" if request.amount is None else request.amount, usdc)
    size = parse_amount(request.receive, usdc)
    if isinstance(size, Portion):
        message = "receive takes a number of USDC, not a share of the balance."
        raise WetinkError("invalid_amount", message, 'Use amount for "max" or a percentage.')
    return size


async def _all(context: Context, intent: CashOutIntent) -> _Funds:
    if intent.exit is None:
        held = (await read_balances(context, intent)).usdc
        return _Funds(held, held)
    venue, node = vault_venue(context, intent.exit.venue), context.node(intent.chain_id)
    holdings = await venue.holdings(node, intent.exit.vault, intent.owner)
    leave = intent.exit.model_copy(update={"empties": holdings.rebased is not None})
    return await _redeeming(context, leave, holdings.balance)


async def _rounding_bps(context: Context, intent: CashOutIntent, size: int | Portion) -> int:
    """How far a vault's withdrawal of an exact amount may fall short of it."""
    if intent.exit is None or isinstance(size, Portion):
        return 0
    venue, node = vault_venue(context, intent.exit.venue), context.node(intent.chain_id)
    snapshot = await venue.snapshot(node, intent.exit.model_copy(update={"amount": size}))
    build = snapshot.build(Terms(deadline(snapshot.head)))
    short = size - payout(build, intent.exit.asset).limit if build.steps else 0
    return (short * BPS + size // 2) // size


def _debit_for(receive: int, bridge_fees: BridgeFees, rounding_bps: int) -> int:
    # The room is taken out of the debit too, so past this it would grow without end.
    if rounding_bps > BPS // 2:
        message = "That amount is so small that the vault's rounding could take most of it."
        raise WetinkError("amount_too_small", message, "Ask for more.")
    room = 0
    while (debit := bridge_fees.debit_for(receive + room)) - less(debit, rounding_bps) > room:
        room = debit - less(debit, rounding_bps)
    return debit


async def _part(context: Context, intent: CashOutIntent, whole: _Funds, size: Portion) -> _Funds:
    if size.fraction == 1:
        return whole
    if intent.exit is None:
        return _Funds(size.of(whole.amount), size.of(whole.amount))
    return await _redeeming(context, intent.exit, size.of(whole.shares or 0))


async def _redeeming(context: Context, leave: VaultIntent, shares: int) -> _Funds:
    if not shares:
        return _Funds(0, 0)
    venue, node = vault_venue(context, leave.venue), context.node(leave.chain_id)
    snapshot = await venue.snapshot(node, leave.model_copy(update={"shares": shares}))
    build = snapshot.build(Terms(deadline(snapshot.head)))
    if not build.steps:
        cause = next(each.message for each in build.warnings if each.level == "halt")
        raise WetinkError("no_quote", cause, "get_vault shows the vault's state.")
    pays = payout(build, leave.asset)
    return _Funds(pays.expected, pays.limit, shares, leave.empties)


def _with_size(intent: CashOutIntent, funds: _Funds) -> CashOutIntent:
    amount = funds.amount if funds.shares is None else None
    size = {"amount": amount, "shares": funds.shares, "empties": funds.empties}
    leave = intent.exit.model_copy(update=size) if intent.exit else None
    return intent.model_copy(update={"amount": amount, "exit": leave})
