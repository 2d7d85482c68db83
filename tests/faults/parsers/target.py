"""A parser with samples that it takes, and the errors by which it may refuse others."""

from collections.abc import Callable
from dataclasses import dataclass

from planner.errors import WetinkError

TARGETS = {}


@dataclass(frozen=True)
class Target:
    parse: Callable
    samples: tuple
    refusals: tuple[type[Exception], ...]
    # Of the usual number of rounds, for one that is slow.
    share: float
    # What once broke it, or is too rare to come by chance. It may be taken or refused.
    hard: tuple


def fuzz(name, *samples, refusals=(), share=1.0, hard=()):
    """`refusals` are errors that each of its callers turns into words. A tuple is arguments."""

    def register(parse):
        TARGETS[name] = Target(parse, samples, (WetinkError, *refusals), share, tuple(hard))
        return parse

    return register
