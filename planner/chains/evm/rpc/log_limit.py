"""How many blocks of logs one RPC URL gives at once, learnt from what it gave and refused."""

from dataclasses import dataclass

WIDEST_SPAN = 2_000
# A query no wider than this does not fail for being slow.
NARROW_SPAN = 10
# A refusal may have had another cause, and a limit may be raised.
WIDEN_AFTER = 32


@dataclass
class LogLimit:
    _given: int = 0
    _refused: int | None = None
    _streak: int = 0

    @property
    def span(self) -> int:
        """The width to ask for next."""
        if self._refused is None:
            return WIDEST_SPAN
        if self._streak >= WIDEN_AFTER:
            return min(WIDEST_SPAN, 2 * self._given)
        return (self._given + self._refused) // 2

    def narrower(self, refused: int) -> int:
        return self._given if 0 < self._given < refused else max(1, refused // 4)

    def timed_out(self, width: int) -> None:
        """Trying again at once would cost as long again, so it is the next query that is narrow."""
        self._given, self._refused, self._streak = min(self._given, width // 8), width // 2, 0

    def note(self, given: int, refused: int | None) -> None:
        """A refusal is about the width only if a narrower range was then given."""
        if refused is not None:
            self._given = max(given, self._given if self._given < refused else 0)
            self._refused, self._streak = min(refused, self._refused or refused), 0
            return
        self._streak += given >= self._given
        self._given = max(self._given, given)
        if self._refused is not None and given >= self._refused:
            self._refused, self._streak = None, 0
