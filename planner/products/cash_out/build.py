"""A cash-out's build: an optional exit, and then the sending of what the exit really paid."""

from collections.abc import Iterator, Mapping

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.erc20 import TRANSFER
from planner.config.catalog import Chain
from planner.core.build import Build, Fee
from planner.core.effects import receiving, spending, transfer_between
from planner.core.step import Effect, Step, effect_key
from planner.core.warnings import PlanWarning, warning
from planner.products.cash_out.intents import CashOutIntent
from planner.values import Call, Token

SLIPPAGE = {"name": "exit_slippage", "label": "Room for slippage (not a fee)"}


def transfer(intent: CashOutIntent, amount: int, held: int | None) -> Build:
    token, receiver = intent.token, intent.receiver
    data = TRANSFER.encode(receiver, amount)
    arguments = TRANSFER.arguments(data)
    assert arguments is not None
    witness = transfer_between(token.address, intent.owner, receiver)
    step = Step(
        id="transfer",
        chain_id=intent.chain_id,
        call=Call(to=token.address, data=to_hex(data)),
        title="Send",
        decoded=(f"Send {token.show(arguments[1], up=True)} to {arguments[0]}.",),
        effects=(
            spending(token, intent.owner, receiver, amount, available=held, witness=witness),
            receiving(token, receiver, amount, amount, witness=witness),
        ),
    )
    return Build(summary="", steps=(step,))


def finish(chain: Chain, intent: CashOutIntent, built: Build) -> Build:
    """Its summary, and while an exit is still to come, the room that is left for that."""
    if not built.steps:
        return Build(summary=summarise(chain, intent), warnings=built.warnings)
    first, arrival = built.actions[0], built.payments[-1]
    if intent.exit and not first.leg:
        exit_step = first.model_copy(update={"milestone": "withdrawn"})
        steps = tuple(exit_step if step is first else step for step in built.steps)
        room = Fee(token=intent.token, amount=arrival.expected - arrival.limit, **SLIPPAGE)
        fees = (room, *built.fees) if room.amount > 0 else built.fees
        built = built.model_copy(update={"steps": steps, "fees": fees})
    return built.model_copy(update={"summary": summarise(chain, intent, built)})


def payout(leave: Build, token: Token) -> Effect:
    return next(each for each in leave.payments if each.key == effect_key("receive", token))


def wrong_token(intent: CashOutIntent) -> tuple[PlanWarning, ...]:
    """A vault that pays a bridged look-alike of USDC."""
    if intent.exit is None or intent.exit.asset == intent.token:
        return ()
    message = (
        f"{intent.exit.share.symbol} pays {intent.exit.asset.symbol}, a bridged token and not "
        f"Circle's own. Withdraw it, and swap it for {intent.token.symbol} first."
    )
    return (warning("bridged_usdc", "halt", message),)


def only_bridged(
    usdc: Token, amount: int, held: int, bridged: Mapping[Token, int]
) -> Iterator[PlanWarning]:
    for token, balance in bridged.items():
        if amount > held and balance:
            message = (
                f"The wallet's {token.show(balance)} is a bridged token, not Circle's own "
                f"{usdc.symbol}, and cannot be cashed out. Swap it first."
            )
            yield warning("bridged_usdc", "halt", message)


def summarise(chain: Chain, intent: CashOutIntent, build: Build | None = None) -> str:
    token, name = intent.token, f" ({intent.receiver_name})" if intent.receiver_name else ""
    whom = "you" if intent.receiver == intent.owner else f"{intent.receiver}{name}"
    size = token.show(intent.amount or 0, up=True)
    if leave := intent.exit:
        size = f"{size} from {leave.share.symbol}"
        if leave.shares is not None:
            size = leave.share.show(leave.shares, up=True)
    if not intent.bridges:
        return f"Send {size} on {chain.name} to {whom}."
    ask = f"Cash out {size} on {chain.name} to {whom} on {intent.to_chain_name}"
    if build is None:
        return f"{ask}."
    arrival = build.payments[-1]
    fees = sum(fee.amount for fee in build.fees if fee.name != SLIPPAGE["name"])
    if intent.amount is None:
        debit = arrival.limit + sum(fee.amount for fee in build.fees)
        ask = ask.replace(size, f"{size} (about {token.show(debit)})", 1)
    return (
        f"{ask}: at least {arrival.token.show(arrival.limit)} arrives, after "
        f"{token.show(fees, up=True)} in fees ({intent.speed.capitalize()})."
    )
