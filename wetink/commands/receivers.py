"""`wetink receivers`: the only way to save one."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner.config.invocation import invocation
from planner.text import decimal, timestamp
from wetink.commands.terminal import print_columns, with_context

if TYPE_CHECKING:
    from planner.context import Context
    from planner.policy.receivers import SavedReceiver

app = typer.Typer(help="Save the addresses that you pay, under labels.", no_args_is_help=True)

Label = Annotated[str, typer.Argument(help='What you call it, such as "Kraken".')]


@app.command()
def add(
    label: Label,
    address: Annotated[str, typer.Argument(help="A 0x address, or an ENS name to look up once.")],
    chain: Annotated[str, typer.Option(help="The chain on which it can be paid.")],
    token: Annotated[str | None, typer.Option(help="The only token that it takes.")] = None,
    least: Annotated[str | None, typer.Option(help="The least of that token to pay it.")] = None,
) -> None:
    """Save a receiver, or replace the one with this label."""
    from planner.products.saved_receivers import save_receiver

    async def work(context: "Context") -> None:
        new, old = await save_receiver(context, label, address, chain, token, least)
        typer.echo(f"Saved {_sentence(context, new)}")
        if old:
            typer.echo(f"It replaces {_sentence(context, old)}")
        typer.echo("For its first day, the signing page asks you to check a payment to it.")

    with_context(work)


@app.command("list")
def list_saved() -> None:
    """Show the saved receivers."""

    async def work(context: "Context") -> None:
        now = context.plans.now()
        rows = [
            (
                each.label,
                each.address,
                _chain(context, each),
                _takes(each),
                timestamp(each.saved_at) + (" (first day)" if each.is_new(now) else ""),
            )
            for each in await context.receivers.all()
        ]
        if rows:
            print_columns([("Label", "Address", "Chain", "Takes", "Saved"), *rows])
        else:
            wetink = invocation(context.settings.sources.variables)
            typer.echo(f"No receiver is saved. To save one: {wetink} receivers add --help")

    with_context(work)


@app.command()
def remove(label: Label) -> None:
    """Forget a receiver."""

    async def work(context: "Context") -> None:
        typer.echo(f"Removed {_sentence(context, await context.receivers.remove(label))}")

    with_context(work)


def _sentence(context: "Context", saved: "SavedReceiver") -> str:
    return f'"{saved.label}": {saved.address} on {_chain(context, saved)}, for {_takes(saved)}.'


def _chain(context: "Context", saved: "SavedReceiver") -> str:
    chain = context.settings.known_chains.get(saved.chain_id)
    return chain.name if chain else f"chain {saved.chain_id}"


def _takes(saved: "SavedReceiver") -> str:
    if saved.token is None:
        return "any token"
    least = f"at least {decimal(saved.least, saved.token.decimals)} " if saved.least else ""
    return least + saved.token.symbol
