"""What a diagnosis reports. These are the fields of `wetink check --json`."""

from typing import Literal

from pydantic import computed_field

from planner.values import Frozen

Status = Literal["ok", "warning", "problem", "skipped"]


class Setting(Frozen):
    key: str
    state: Literal["set", "default", "malformed"]
    # A variable's name or the file. None for a default.
    source: str | None = None
    value: str | None = None


class Finding(Frozen):
    # "Settings", "Store" or a chain's name.
    section: str
    name: str
    status: Status
    detail: str
    remedy: str | None = None


class Report(Frozen):
    settings: tuple[Setting, ...]
    checks: tuple[Finding, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(check.status != "problem" for check in self.checks)
