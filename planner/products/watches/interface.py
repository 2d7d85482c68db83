"""What a kind of condition provides. A venue adds its own through the `watches` hook."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Protocol

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.errors import WetinkError, or_error
from planner.products.vaults.reads.scan import vault_chains
from planner.text import quoted
from planner.toolkit.common import NextAction


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """As the agent typed it."""

    condition: str
    owner: str
    chain: str | int | None = None
    target: str | None = None
    level: str | int | float | None = None
    schedule: str | None = None
    time_zone: str | None = None
    request: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def adjusting(self, own: ToolCall, *names: str) -> ToolCall:
        """A condition's own request, in which the agent may set only the named arguments."""
        may = f"`arguments` may give: {', '.join(names)}." if names else "Leave `arguments` out."
        if (self.request or own.tool).strip() != own.tool:
            message = f"{self.condition} drafts its own {own.tool}."
            raise WetinkError("invalid_argument", message, f"Leave `request` out. {may}")
        for name, value in self.arguments.items():
            if name not in names and (name, value) not in own.arguments.items():
                message = f"The request of {self.condition} cannot be given {quoted(name)}."
                raise WetinkError("invalid_argument", message, may)
        return ToolCall(own.tool, own.arguments | dict(self.arguments))

    def takes(self, *names: str) -> None:
        """Any other is refused: ignoring it would give a watch that was not meant."""
        for name in ("chain", "target", "level", "schedule", "time_zone"):
            if name not in names and getattr(self, name) is not None:
                hint = f"It takes: {', '.join(names)}."
                if self.request:
                    hint += " What is meant for the request goes in `arguments`."
                raise WetinkError("invalid_argument", f"{self.condition} takes no {name}.", hint)

    def on_chain(self, context: Context) -> Chain:
        chains = vault_chains(context, context.settings.enabled_chains)
        if self.chain is None and len(chains) > 1:
            hint = f"Choose from: {', '.join(each.name for each in chains)}."
            raise WetinkError("invalid_argument", f"{self.condition} needs a chain.", hint)
        return chains[0] if self.chain is None else context.node(context.chain(self.chain).id).chain

    def number(self, meaning: str, least: str, most: str, default: str | None = None) -> str:
        """The level, in its shortest spelling."""
        typed = default if self.level is None else str(self.level)
        found = re.fullmatch(r"\$?\s*(\d{0,9}\.?\d{1,6})\s*%?", (typed or "").strip(), re.ASCII)
        if found and Decimal(least) <= Decimal(found[1]) <= Decimal(most):
            return f"{Decimal(found[1]).normalize():f}"
        cause = f"The level {quoted(typed)} is refused." if typed else "A level is needed."
        hint = f"For {self.condition} it is {meaning}, from {least} to {most}."
        raise WetinkError("invalid_argument", cause, hint)


@dataclass(frozen=True)
class Proposal:
    """Terms, from a condition that has more to offer with them."""

    terms: Terms
    # It takes the place of the agent's request. In read mode the watch only notifies.
    request: ToolCall | None = None
    # How things stand now, and another way to the same end.
    remark: str | None = None
    alternative: NextAction | None = None


@dataclass(frozen=True)
class Verdict:
    # What to remember until the next check. None keeps what was.
    memory: dict[str, Any] | None = None
    # The watch fires with these sentences. They are sent out: see `WatchNotice.text`.
    news: str | None = None
    # For the arguments that its terms' `fills` name.
    arguments: Mapping[str, str] = field(default_factory=dict)
    # False for news that leaves its request nothing to do.
    drafts: bool = True
    # A stored plan that the news is about.
    plan_id: str | None = None
    # It is sent at once, though a draft that failed might succeed a little later.
    urgent: bool = False
    # It has nothing more to look for, and is paused.
    ends: bool = False
    # Why it could not be checked, or not in full.
    problem: str | None = None
    # Names for what the problem hides, if the rest was checked. A wider one is news again.
    unchecked: tuple[str, ...] = ()


class Conditions(Protocol):
    """Some conditions that are checked together. A process makes one, which may keep caches."""

    # The name under which processes take turns. Each chain has a turn of its own.
    name: str
    conditions: Collection[str]
    # Between checks. 0 is every round in every process, for what is free or paces itself.
    seconds: int

    async def terms(self, asked: Asked) -> Terms | Proposal: ...

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        """By the watch's id, for watches of one chain. An error is a problem for them all."""

    async def aclose(self) -> None:
        """Also called in each round in which it has no watch. It may be checked again later."""


async def check_each(
    judge: Callable[[Watch], Awaitable[Verdict]], watches: Sequence[Watch]
) -> dict[str, Verdict]:
    """For watches that share no reading. An error is a problem for its own watch alone."""
    verdicts = await asyncio.gather(*(or_error(judge(each)) for each in watches))
    return {
        watch.id: Verdict(problem=it.message) if isinstance(it, WetinkError) else it
        for watch, it in zip(watches, verdicts, strict=True)
    }
