"""What a dry run showed, in terms that no chain family owns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planner.core.build import Simulation
from planner.core.effects import Observation

NO_ARRIVAL = "A dry run cannot put the money there first."


@dataclass(frozen=True)
class StepEffects:
    observations: Sequence[Observation]
    # The owner's outflows and approvals that no effect names, in words.
    unnamed: Sequence[str]


@dataclass(frozen=True)
class DryRun:
    simulation: Simulation
    # By the step's id. None when the node could not show what the steps do.
    effects: Mapping[str, StepEffects] | None = None
    network_fee: int | None = None


def skipped(cause: str) -> DryRun:
    return DryRun(Simulation(status="skipped", reason=cause))
