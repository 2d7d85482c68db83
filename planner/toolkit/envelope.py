"""The envelope: a prepared plan, as the agent reads it."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from planner.config.catalog import Chain
from planner.core.intent import ResizableIntent
from planner.core.legs import end_keys, is_end
from planner.core.payments import listed_effects, listed_warnings
from planner.core.plan import Plan
from planner.core.status_text import withholding
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning
from planner.text import decimal, timestamp
from planner.toolkit.common import Amount, NextAction, WalletName, amount, known_amount
from planner.values import ZERO_ADDRESS

GET_THE_LINK = "Read the summary and any warnings to the user, then get the signing link."


class StepResult(BaseModel):
    kind: str
    chain_id: int
    description: str
    to: str | None
    data: str | None
    typed_data: dict[str, Any] | None = Field(default=None, exclude_if=lambda value: value is None)
    value: str


class EffectResult(BaseModel):
    kind: str
    party: str
    party_name: str | None = Field(default=None, exclude_if=lambda name: name is None)
    chain_id: int
    expected: Amount
    at_most: Amount | None = None
    at_least: Amount | None = None
    enforced: bool


class SimulationResult(BaseModel):
    status: str
    effects_checked: bool
    reason: str | None


class WarningResult(BaseModel):
    code: str
    level: str
    message: str


class Envelope(BaseModel):
    plan_id: str
    status: str
    summary: str
    chain_id: int
    owner: str
    wallet: WalletName = None
    steps: list[StepResult]
    effects: list[EffectResult]
    network_fee: Amount | None
    network_fee_note: str
    simulation: SimulationResult
    warnings: list[WarningResult]
    expires_at: str
    # The server adds these to the envelope of a plan that can be signed.
    url: str | None = None
    ssh_command: str | None = Field(default=None, exclude_if=lambda command: command is None)
    next_action: NextAction | None


class Comparison(BaseModel):
    """Amounts are in the asset of the vault that is left; APYs are in percent."""

    # What the old shares are worth, less what arrives for them.
    exit_cost: Amount | None = None
    gas: Amount | None = None
    # With rewards only for shares that are staked.
    from_apy: str | None = None
    to_apy: str | None = None
    payback_days: int | None = None
    # Why `payback_days` is null.
    reason: str | None
    summary: str


class MoveEnvelope(Envelope):
    comparison: Comparison


def envelope(plan: Plan, chain: Chain) -> Envelope:
    draft = plan.baseline
    withheld, warnings = plan.withheld, [*draft.warnings, *withholding(plan)]
    request = NextAction(
        tool="request_signature",
        arguments={"plan_id": plan.id},
        why=GET_THE_LINK,
    )
    instead = _smaller_request(draft.instead, plan.replaces) if draft.instead else None
    effects, ends = (
        listed_effects(draft.steps, plan.intent.owner),
        end_keys(plan.intent, draft.steps),
    )
    return Envelope(
        plan_id=plan.id,
        status=plan.status,
        summary=draft.summary,
        chain_id=chain.id,
        owner=plan.intent.owner,
        steps=[_step(step, withheld=withheld) for step in draft.steps],
        effects=[effect_result(plan, each) for each in effects if is_end(each, ends)],
        network_fee=known_amount(chain.native, draft.network_fee),
        network_fee_note="Unknown: it takes a full simulation and a gas price."
        if draft.network_fee is None
        else "Signing a message costs no gas."
        if all(step.message for step in draft.steps)
        else "An estimate for all steps.",
        simulation=SimulationResult(**draft.simulation.model_dump()),
        warnings=warning_results(warnings),
        expires_at=timestamp(plan.expires_at),
        next_action=instead if draft.halted else request,
    )


def warning_results(warnings: Iterable[PlanWarning]) -> list[WarningResult]:
    return [
        WarningResult(code=it.code, level=it.level, message=f"{it.message} {it.advice}".strip())
        for it in listed_warnings(list(warnings))
    ]


def effect_result(plan: Plan, effect: Effect) -> EffectResult:
    limit, receives = amount(effect.token, effect.limit), effect.kind == "receive"
    return EffectResult(
        kind=effect.kind,
        party=effect.party,
        party_name=plan.intent.payees.get(effect.party),
        chain_id=effect.chain_id or plan.intent.chain_id,
        expected=amount(effect.token, effect.expected),
        at_most=None if receives else limit,
        at_least=limit if receives else None,
        enforced=effect.enforced,
    )


def _smaller_request(intent: ResizableIntent, replaces: str | None) -> NextAction:
    token, size = intent.unit, intent.amount or 0
    arguments = {
        "chain": intent.chain_id,
        "amount": decimal(size, token.decimals),
        "receiver": None if intent.receiver == intent.owner else intent.receiver,
        **intent.arguments(replaces),
    }
    return NextAction(
        tool=f"prepare_{intent.action}",
        arguments={
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in arguments.items()
            if value is not None
        },
        why=f"This plan cannot be signed, but one for {token.show(size)} passes now. Tell the "
        "user why, and prepare that only if they want the smaller amount.",
    )


def _step(step: Step, *, withheld: bool) -> StepResult:
    message = step.message
    shown = step.kind == "typed_data" and message and not (withheld or message.secret)
    return StepResult(
        kind=step.kind,
        chain_id=step.chain_id,
        description=" ".join(step.decoded),
        to=None if message and step.call.to == ZERO_ADDRESS else step.call.to,
        data=None if withheld or step.leg or not step.has_calldata else step.call.data,
        typed_data=message.typed_data.as_json() if message and shown else None,
        value=str(step.call.value),
    )
