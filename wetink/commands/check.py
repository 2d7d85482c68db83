"""`wetink check`: the diagnosis, for a person or as JSON."""

import asyncio
import io
import os
import sys
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from planner.interfaces.findings import Finding, Report

COLOURS = {
    "ok": "green",
    "set": "green",
    "warning": "yellow",
    "problem": "red",
    "malformed": "red",
}
INDENT = " " * 13


def check(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Check the settings, the store, each node, each API and each address. Exits 1 on a problem."""
    from planner.diagnosis.run import diagnose

    report = asyncio.run(diagnose(os.environ, lambda line: typer.echo(line, err=True)))
    if as_json:
        typer.echo(report.model_dump_json(indent=2, ensure_ascii=True))
    else:
        _show(report)
    raise typer.Exit(0 if report.ok else 1)


def _show(report: "Report") -> None:
    # A token's symbol may be outside a Windows code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    file = report.settings[0].value
    for section, findings in groupby(report.checks, lambda finding: finding.section):
        typer.secho(f"\n{section}", bold=True)
        for row in report.settings if section == "Settings" else ():
            value = f" = {row.value}" if row.value else ""
            source = f"  (from {'the file' if row.source == file else row.source})"
            typer.echo(f"{_badge(row.state)}{row.key}{value}{source if row.source else ''}")
        for finding in findings:
            _show_finding(finding, finding.name)

    # They would have scrolled away.
    if problems := [finding for finding in report.checks if finding.status == "problem"]:
        typer.secho("\nTo mend", bold=True)
        for finding in problems:
            _show_finding(finding, f"{finding.section}, {finding.name}")
    counts = Counter(finding.status for finding in report.checks)
    typer.echo(
        f"\nPassed: {counts['ok']}. Problems: {counts['problem']}. "
        f"Warnings: {counts['warning']}. Not checked: {counts['skipped']}."
    )


def _show_finding(finding: "Finding", name: str) -> None:
    typer.echo(f"{_badge(finding.status)}{name}: {finding.detail}")
    if finding.remedy:
        typer.echo(f"{INDENT}Remedy: {finding.remedy}")


def _badge(word: str) -> str:
    return typer.style(f"  {word}".ljust(len(INDENT)), fg=COLOURS.get(word))
