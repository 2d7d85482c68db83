"""What is built from an intent: steps, their effects, and warnings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from planner.chain.erc1155 import OPERATOR_TOPIC, transferred
from planner.chain.records import Log
from planner.chain.typed_data import TypedData
from planner.config.guardrails import ConfigRef
from planner.plans.intents import CashOutIntent, VaultIntent
from planner.plans.markets import Trade
from planner.values import MAX_UINT256, Call, Frozen, Token, less, more

Level = Literal["info", "warn", "review", "halt"]
# The limit of each payment and receipt, by `Effect.key`.
Bounds = Mapping[str, int]
EffectKind = Literal["spend", "receive", "allowance"]


def effect_key(
    kind: EffectKind,
    token: Token,
    chain_id: int | None = None,
    spender: str | None = None,
    origin: str | None = None,
) -> str:
    """What names an effect in every rebuild. `chain_id` is for another chain than the plan's."""
    party, chain = f":{spender}" if spender else "", f"@{chain_id}" if chain_id else ""
    return f"{kind}:{token.key}{party}{chain}" + (f"<{origin}" if origin else "")


class LogFilter(Frozen):
    """The logs that show an effect. None matches any topic; the amount is the first data word."""

    emitter: str
    topics: tuple[str | None, ...]
    # In an ERC-1155 ledger, the token whose transfers count.
    token_id: str | None = None

    def amount(self, log: Log) -> int:
        if self.token_id is not None:
            return sum(amount for each, amount in transferred(log) if each == int(self.token_id))
        return MAX_UINT256 * bool(log.word(0)) if self.topics[0] == OPERATOR_TOPIC else log.word(0)

    def matches(self, log: Log) -> bool:
        return (
            log.address == self.emitter
            and len(log.topics) == len(self.topics)
            and all(
                want in (None, have) for want, have in zip(self.topics, log.topics, strict=True)
            )
            and (self.token_id is None or self.amount(log) > 0)
        )


class Effect(Frozen):
    kind: EffectKind
    token: Token
    # Who draws a spend, gets a receipt or is given an allowance.
    party: str
    # The most that is spent or allowed, or the least that is received.
    limit: int
    expected: int
    # False for what the person does not agree a limit on: change that comes back from a swap, and
    # money that only passes through the wallet on its way between two steps.
    bounded: bool = True
    # Whether a contract reverts rather than break the limit.
    enforced: bool = True
    witness: LogFilter | None
    # The contracts whose `balanceOf` add up to what someone holds: staked shares are in two.
    ledgers: tuple[str, ...] = ()
    # What the owner had to spend when this was built, or the allowance that this one replaces.
    available: int | None = None
    note: str | None = None
    # Set when it happens on another chain than the plan's own.
    chain_id: int | None = None
    # On an order book: the amount at the price of the last level taken, which the limit must allow.
    worst: int | None = None
    # The part of a payment that is a fee, and that can rise when the price gets better.
    fee: int = 0
    # The contract that it comes out of, where that tells it from another step's like effect.
    origin: str | None = None

    @property
    def needed(self) -> int:
        return self.expected if self.worst is None else self.worst

    @property
    def key(self) -> str:
        spender = self.party if self.kind == "allowance" else None
        return effect_key(self.kind, self.token, self.chain_id, spender, self.origin)

    @property
    def is_change(self) -> bool:
        return self.kind == "receive" and not self.bounded

    def allows(self, amount: int, limit: int | None = None) -> bool:
        limit = self.limit if limit is None else limit
        return amount >= limit if self.kind == "receive" else amount <= limit


class Handoff(Frozen):
    """The step that someone else is to send once this one is mined."""

    step_id: str
    # Its chain's height when this step was built. It cannot be in that block or before.
    after_block: int


class SignatureRequest(Frozen):
    """Typed data that the owner signs, and that Wetink then posts to the venue, once."""

    data: TypedData
    # What the venue and the chain will know it by. It is worked out before anything is posted.
    reference: str
    # What the step's actor runs on the strength of it.
    calls: tuple[Call, ...] = ()
    # The signature is itself a credential, so the agent is not shown what to ask for.
    secret: bool = False


class Step(Frozen):
    # The same in every rebuild of a plan.
    id: str
    chain_id: int
    # With a `message` nothing is sent: this only names the contract that checks the signature.
    call: Call
    message: SignatureRequest | None = None
    # The owner's wallet at the venue, when it is that wallet's tokens which move.
    actor: str | None = None
    title: str
    # One sentence for each inner call, decoded from `call` itself.
    decoded: tuple[str, ...]
    # The block time after which the call can only revert.
    deadline: int | None = None
    effects: tuple[Effect, ...]
    # It only makes way for a later step, and drops out when that no longer needs it.
    is_approval: bool = False
    # A later leg is built from what the leg before it really paid, so it is provisional until then.
    leg: int = 0
    handoff: Handoff | None = None
    # Anyone may send it, and it can happen only once. A service does, unless it fails to.
    relayed: bool = False
    # On a journey: the word for having done it, and the title and word of each stage before it
    # that no transaction shows.
    milestone: str | None = None
    stages: tuple[tuple[str, str], ...] = ()

    @property
    def kind(self) -> Literal["transaction", "typed_data"]:
        return "typed_data" if self.message else "transaction"

    def runs(self, owner: str) -> list[tuple[str, Call]]:
        """Each call that it puts on the chain, with its sender. An order has none of its own."""
        if self.message:
            return [(self.actor or owner, call) for call in self.message.calls]
        return [(owner, self.call)]


class Ceiling(Frozen):
    """The most that a halt would let through."""

    token: Token
    amount: int


class PlanWarning(Frozen):
    code: str
    level: Level
    message: str
    # What the agent is told besides, and the page leaves out.
    advice: str = ""
    # It serves while a plan is prepared, and is neither stored nor shown.
    ceiling: Ceiling | None = Field(default=None, exclude=True)


def warning(
    code: str, level: Level, message: str, ceiling: Ceiling | None = None, advice: str = ""
) -> PlanWarning:
    return PlanWarning(code=code, level=level, message=message, ceiling=ceiling, advice=advice)


class Simulation(Frozen):
    status: Literal["passed", "reverted", "skipped"]
    effects_checked: bool = False
    reason: str | None = None


class Fee(Frozen):
    """Something that comes off the amount on its way, beside gas."""

    name: str
    label: str
    token: Token
    amount: int


class Build(Frozen):
    """What a venue's builder returns. It has no steps when the vault would not quote."""

    summary: str
    steps: tuple[Step, ...] = ()
    warnings: tuple[PlanWarning, ...] = ()
    fees: tuple[Fee, ...] = ()
    # What else the page lists, as names and values.
    facts: tuple[tuple[str, str], ...] = ()
    trade: Trade | None = None

    @property
    def own_steps(self) -> list[Step]:
        """Those that the owner sends. A relayed step is theirs only once nothing else is left."""
        return [step for step in self.steps if not step.relayed] or list(self.steps)

    @property
    def actions(self) -> list[Step]:
        return [step for step in self.steps if not step.is_approval]

    @property
    def payments(self) -> list[Effect]:
        return [effect for effect in effects_of(self.actions) if effect.bounded]

    @property
    def bounds(self) -> dict[str, int]:
        return {effect.key: effect.limit for effect in self.payments}

    @property
    def halted(self) -> bool:
        return any(warning.level == "halt" for warning in self.warnings)

    @property
    def reviews(self) -> list[PlanWarning]:
        return [warning for warning in self.warnings if warning.level == "review"]


class Draft(Build):
    """A build that has been simulated and checked."""

    block: int
    simulation: Simulation
    network_fee: int | None
    # The config of the process that judged it. None in a plan of release 0.1.0.
    config: ConfigRef | None = None
    # When it is halted: the same request, made small enough to pass.
    instead: VaultIntent | CashOutIntent | None = None


@dataclass(frozen=True)
class Terms:
    """What a builder must keep to, beside the intent."""

    deadline: int
    agreed: Bounds = field(default_factory=dict)
    # The deadlines of the owner's other calls. No two may be the same.
    taken: Collection[int] = ()

    def deadline_by(self, latest: int) -> int:
        """The deadline of a call that rests on a quote which ends at `latest`."""
        due = min(self.deadline, latest)
        while due in self.taken:
            due -= 1
        return due

    def at_least(
        self, token: Token, expected: int, slippage_bps: int, chain_id: int | None = None
    ) -> int:
        """The minimum may follow a quote up, and never follows it down.

        `chain_id` is the effect's own, which is set when it happens on another chain.
        """
        agreed = self.agreed.get(effect_key("receive", token, chain_id), 0)
        return max(agreed, less(expected, slippage_bps))

    def at_most(
        self, token: Token, expected: int, slippage_bps: int, chain_id: int | None = None
    ) -> int:
        return self.agreed.get(effect_key("spend", token, chain_id), more(expected, slippage_bps))

    def allows(self, effect: Effect) -> bool:
        """Whether its limit is no looser than the agreed one, if there is one."""
        return effect.allows(effect.limit, self.agreed.get(effect.key))


def effects_of(steps: Iterable[Step]) -> list[Effect]:
    return [effect for step in steps for effect in step.effects]
