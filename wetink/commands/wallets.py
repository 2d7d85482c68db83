"""`wetink connect` and `wetink wallets`: the linked wallets."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner import registry
from planner.config.invocation import invocation
from wetink.commands.terminal import print_columns, with_context

if TYPE_CHECKING:
    from planner.context import Context
    from planner.store.wallets import LinkedWallet

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="The wallet's name.")]


def _among(wallet: "LinkedWallet", linked: "list[LinkedWallet]") -> str:
    """Each family has a default, which needs saying only when there are several."""
    several = any(each.family != wallet.family for each in linked)
    return f" for {registry.families()[wallet.family].title}" * several


def connect(
    address: Annotated[str, typer.Argument(help="The wallet's address.")],
    name: Annotated[
        str | None, typer.Option(help="Link it beside the others, under this name.")
    ] = None,
) -> None:
    """Link a wallet's address by hand, when the connect page cannot share it."""
    from planner.lifecycle.linking import link_owner

    async def work(context: "Context") -> None:
        before = await context.linked_wallets()
        linked = await link_owner(context, address, name)
        after = {each.address: each for each in await context.linked_wallets()}
        typer.echo(f"Linked {linked}" + (f' as "{after[linked].name}"' if name else ""))
        for each in before:
            if each.address not in after and (name or len(before) > 1):
                typer.echo(f"It replaces {each.address}")

    with_context(work)


@app.callback(invoke_without_command=True)
def wallets(command: typer.Context) -> None:
    """List the linked wallets, choose the default, or remove one."""

    async def work(context: "Context") -> None:
        linked = await context.linked_wallets()
        rows = [
            (each.name, each.address, f"default{_among(each, linked)}" if each.default else "")
            for each in linked
        ]
        if rows:
            print_columns([("Name", "Address", ""), *rows])
        else:
            wetink = invocation(context.settings.sources.variables)
            typer.echo(f"No wallet is linked. To link one: {wetink} connect ADDRESS --name NAME")

    if command.invoked_subcommand is None:
        with_context(work)


@app.command()
def default(name: Name) -> None:
    """Use this wallet whenever the agent names none."""

    async def work(context: "Context") -> None:
        context.require_linkable()
        chosen = await context.wallets.make_default(name)
        among = _among(chosen, await context.linked_wallets())
        typer.echo(f'The default{among} is "{chosen.name}": {chosen.address}')

    with_context(work)


@app.command()
def remove(name: Name) -> None:
    """Forget a wallet. Its plans stay, and can still be signed."""

    async def work(context: "Context") -> None:
        context.require_linkable()
        gone = await context.wallets.remove(name)
        typer.echo(f'Removed "{gone.name}": {gone.address}')

    with_context(work)
