"""`wetink receivers`: saving one for every wallet, and seeing or removing those of any."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner.config.invocation import invocation
from planner.text import timestamp
from wetink.commands.terminal import print_columns, with_context

if TYPE_CHECKING:
    from planner.context import Context
    from planner.policy.receivers import SavedReceiver

app = typer.Typer(help="Save the addresses that you pay, under labels.", no_args_is_help=True)

Label = Annotated[str, typer.Argument(help='What you call it, such as "Kraken".')]


@app.command()
def add(
    label: Label,
    address: Annotated[str, typer.Argument(help="An address, or an ENS name to look up once.")],
    chain: Annotated[str, typer.Option(help="The chain on which it can be paid.")],
    token: Annotated[str | None, typer.Option(help="The only token that it takes.")] = None,
    least: Annotated[str | None, typer.Option(help="The least of that token to pay it.")] = None,
) -> None:
    """Save a receiver for every wallet, or replace the one with this label."""
    from planner.lifecycle.accounts import linked_names
    from planner.policy.receivers import linked_lookalike, overriding
    from planner.products.saved_receivers import save_receiver

    async def work(context: "Context") -> None:
        new, old = await save_receiver(context, label, address, chain, token, least)
        typer.echo(f"Saved {_sentence(context, new)}")
        if old:
            typer.echo(f"It replaces {_sentence(context, old)}")
        for each in await context.receivers.all():
            if overriding(each, [new]):
                typer.echo(f"No longer in use: {_sentence(context, each)}")
        if alike := linked_lookalike(new.address, await linked_names(context)):
            typer.echo(f"Take care: {alike}")
        typer.echo("For its first day, the signing page asks you to check a payment to it.")

    with_context(work)


@app.command("list")
def list_saved() -> None:
    """Show the saved receivers, each with the wallet that trusts it."""
    from planner.lifecycle.accounts import linked_names
    from planner.policy.receivers import overriding

    async def work(context: "Context") -> None:
        now, saved = context.plans.now(), await context.receivers.all()
        names = await linked_names(context)
        rows = [
            (
                each.label,
                each.address,
                _chain(context, each.chain_id),
                each.terms,
                timestamp(each.saved_at) + (" (first day)" if each.is_new(now) else ""),
                _wallet(context, each, names.get(each.wallet or ""))
                + (" (not in use)" if overriding(each, saved) else ""),
            )
            for each in saved
        ]
        if rows:
            print_columns([("Label", "Address", "Chain", "Takes", "Saved", "Wallet"), *rows])
        else:
            wetink = invocation(context.settings.sources.variables)
            typer.echo(f"No receiver is saved. To save one: {wetink} receivers add --help")

    with_context(work)


@app.command()
def remove(
    label: Label,
    wallet: Annotated[
        str | None, typer.Option(help="The name or address of the wallet that signed for it.")
    ] = None,
) -> None:
    """Forget a receiver."""
    from planner.inputs.addresses import parse_any_address
    from planner.inputs.labels import is_label
    from planner.store.wallets import find_wallet

    async def work(context: "Context") -> None:
        signer = None
        if wallet is not None and is_label(wallet):
            signer = find_wallet(await context.linked_wallets(), wallet).address
        elif wallet is not None:
            # It need not be linked any more.
            signer = parse_any_address(wallet)
        typer.echo(f"Removed {_sentence(context, await context.receivers.remove(label, signer))}")

    with_context(work)


def _sentence(context: "Context", saved: "SavedReceiver") -> str:
    where = f"{saved.address} on {_chain(context, saved.chain_id)}"
    signed = f", signed for by {_wallet(context, saved)}" if saved.wallet else ""
    return f'"{saved.label}": {where}, for {saved.terms}{signed}.'


def _wallet(context: "Context", saved: "SavedReceiver", name: str | None = None) -> str:
    if saved.wallet is None:
        return "every wallet"
    where = f" on {_chain(context, saved.signed_on)}" if saved.signed_on else ""
    return saved.wallet + (f" ({name})" if name else "") + where


def _chain(context: "Context", chain_id: int) -> str:
    chain = context.settings.known_chains.get(chain_id)
    return chain.name if chain else f"chain {chain_id}"
