"""What is built from an intent, the terms that it is built within, and its checked draft."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field, SerializeAsAny

from planner.config.guardrails import ConfigRef
from planner.core.head import Head
from planner.core.intent import BY_ACTION, ResizableIntent
from planner.core.step import Bounds, Effect, Step, effect_key, effects_of
from planner.core.trade import Trade
from planner.core.warnings import PlanWarning
from planner.values import Frozen, Token, less, more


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
    # Where the first leg beyond a bridge was quoted. It is for the dry run, and is not stored.
    onward_head: Head | None = Field(default=None, exclude=True)

    @property
    def own_steps(self) -> list[Step]:
        """Those that the owner sends before any bridge delivers. A relayed step is theirs only
        once nothing is left before it."""
        return list(takewhile(lambda step: not step.relayed, self.steps)) or list(self.steps)

    @property
    def onward_steps(self) -> list[Step]:
        """Those that the owner sends on the far side of a bridge."""
        return [step for step in self.steps[len(self.own_steps) :] if not step.relayed]

    @property
    def actions(self) -> list[Step]:
        return [step for step in self.steps if not step.is_approval]

    @property
    def only_messages(self) -> bool:
        return bool(self.steps) and all(step.message for step in self.steps)

    @property
    def checked_when_signed(self) -> bool:
        return any(step.message and step.message.checked_when_signed for step in self.actions[:1])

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
    # That of `onward_steps`, in their chain's coin.
    onward_fee: int | None = None
    # The config of the process that judged it. None in a plan of release 0.1.0.
    config: ConfigRef | None = None
    # When it is halted: the same request, made small enough to pass.
    instead: Annotated[SerializeAsAny[ResizableIntent], BY_ACTION] | None = None


def simulated(steps: Sequence[Step]) -> list[Step]:
    """A dry run ends at an order, since it cannot show what that pays for the next step."""
    return list(takewhile(lambda it: it.is_approval or not it.message or it.message.calls, steps))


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
