"""`wetink plans`: what the store holds. It asks no chain."""

import csv
import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from planner import registry
from planner.errors import WetinkError
from planner.text import quoted, timestamp
from wetink.commands.terminal import print_columns, with_context

if TYPE_CHECKING:
    from planner.context import Context
    from planner.toolkit.export import PlanRecord

LISTED_PLANS = 20

app = typer.Typer()


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]


@app.callback(invoke_without_command=True)
def plans(
    invocation: typer.Context,
    form: FormatOption = Format.TEXT,
    status: Annotated[
        list[str] | None, typer.Option(help="Only plans in these states, with commas between.")
    ] = None,
) -> None:
    """List the newest plans, or export them all as JSON or CSV."""
    if invocation.invoked_subcommand is None:
        statuses = _statuses(status or [])
        write = {Format.TEXT: _list, Format.JSON: _export_json, Format.CSV: _export_csv}[form]
        with_context(lambda context: write(context, statuses))
    elif status or form != Format.TEXT:
        raise typer.BadParameter("show takes no --status, and its --format comes after it.")


@app.command()
def show(
    plan_id: Annotated[str, typer.Argument(metavar="ID")], form: FormatOption = Format.TEXT
) -> None:
    """Show one plan with its event log."""
    from planner.lifecycle.accounts import linked_names
    from planner.toolkit.export import plan_record, spreadsheet_row

    async def work(context: "Context") -> None:
        plan = await context.plans.get(plan_id)
        record = plan_record(plan, await context.plans.look(lambda it: it.events(plan.id)))
        if form == Format.TEXT:
            _describe(record, await linked_names(context))
        elif form == Format.JSON:
            typer.echo(json.dumps(record.model_dump(), indent=2))
        else:
            _start_csv().writerow(spreadsheet_row(plan))

    with_context(work)


def _statuses(typed: list[str]) -> list[str]:
    from planner.core.plan import Status

    wanted = " ".join(typed).lower().replace(",", " ").replace("-", "_").split()
    for each in wanted:
        if each not in get_args(Status):
            hint = f"Choose from: {', '.join(get_args(Status))}."
            raise WetinkError("invalid_argument", f"There is no status {quoted(each)}.", hint)
    return wanted


async def _list(context: "Context", statuses: list[str]) -> None:
    found = await context.plans.newest(LISTED_PLANS + 1, statuses)
    if not found:
        typer.echo("No plan has that status." if statuses else "There are no plans yet.")
        return
    rows = [
        (plan.id, timestamp(plan.created_at), plan.status, plan.baseline.summary)
        for plan in found[:LISTED_PLANS]
    ]
    print_columns([("Plan", "Created", "Status", "Summary"), *rows])
    if len(found) > LISTED_PLANS:
        typer.echo(f"These are the newest {LISTED_PLANS}. --format csv or json gives them all.")


async def _export_json(context: "Context", statuses: list[str]) -> None:
    from planner.store.paging import every_plan
    from planner.toolkit.export import plan_record

    separator = ""
    sys.stdout.write("[")
    async for plan, events in every_plan(context.plans, statuses):
        # json escapes all that is not printable ASCII, so nothing in it can steer a terminal.
        sys.stdout.write(f"{separator}\n{json.dumps(plan_record(plan, events).model_dump())}")
        separator = ","
    sys.stdout.write("\n]\n")


async def _export_csv(context: "Context", statuses: list[str]) -> None:
    from planner.store.paging import every_plan
    from planner.toolkit.export import spreadsheet_row

    writer = _start_csv()
    async for plan, _events in every_plan(context.plans, statuses):
        writer.writerow(spreadsheet_row(plan))


def _start_csv() -> "csv.DictWriter[str]":
    from planner.toolkit.export import COLUMNS

    out = typer.get_text_stream("stdout", encoding="utf-8")
    writer = csv.DictWriter(out, COLUMNS, lineterminator="\n")
    writer.writeheader()
    return writer


def _describe(record: "PlanRecord", names: dict[str, str]) -> None:
    payees = [f"{at} ({name})" if name else at for at, name in record.payees.items()]
    print_columns(
        [
            ("Plan", record.plan_id),
            ("Status", record.status),
            ("Summary", record.summary),
            ("Chain", registry.chain_key(record.chain_id)),
            ("Owner", record.owner),
            ("Wallet", names.get(record.owner, "not linked")),
            *(("Receiver", each) for each in payees),
        ]
    )
    sections: dict[str, list[tuple[str, ...]]] = {
        "Warnings": [(each.level, each.code, each.message) for each in record.warnings],
        "Moved": [(each.describe(),) for each in record.moved],
        "Transactions": [(tx.hash or "", tx.result, tx.step) for tx in record.transactions],
        "Events": [(each.at, each.kind, each.detail) for each in record.events],
    }
    for title, rows in sections.items():
        if rows:
            typer.echo(f"\n{title}")
            print_columns(rows, indent="  ")
