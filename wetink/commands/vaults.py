"""`wetink vaults`: the vaults that take deposits, and adding or removing your own."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner.errors import WetinkError
from planner.text import clean
from wetink.commands.terminal import LONGEST_CELL, print_columns, with_context

if TYPE_CHECKING:
    from planner.config.catalog import Chain, ListedVault
    from planner.context import Context
    from planner.products.vaults.vetting import Vetted

app = typer.Typer(help="Choose the vaults that take deposits.", no_args_is_help=True)

ChainOption = Annotated[str, typer.Option(help="The chain that it is on.")]


@app.command()
def add(
    address: Annotated[str, typer.Argument(help="The vault's 0x address.")],
    chain: ChainOption,
    symbol: Annotated[str | None, typer.Option(help="A name for it, in place of its own.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Check a vault on the chain, show its risks, and list it in the config file."""
    from planner.products.vaults.vetting import vet
    from wetink.vault_list import add_vault

    async def work(context: "Context") -> tuple["Context", "Chain", "Vetted"]:
        on = context.chain(chain)
        return context, on, await vet(context, on, address, symbol)

    context, on, vetted = with_context(work)
    _show(on, vetted)
    if not yes:
        typer.confirm(f"Let {vetted.entry.symbol} take deposits?", abort=True)
    path = add_vault(context.settings, on.id, vetted.entry)
    typer.echo(f"Added {vetted.entry.symbol} to {path}. A running Wetink needs no restart.")


@app.command("list")
def list_listed() -> None:
    """Show the listed vaults, and which of them are your own."""

    async def work(context: "Context") -> None:
        rows = [
            (
                each.symbol,
                each.address,
                chain.name,
                each.venue,
                ("config file" if _is_own(context, chain, each) else "built in")
                + " (deprecated)" * each.deprecated,
            )
            for chain in context.settings.evm_chains
            for each in chain.vaults
        ]
        print_columns([("Symbol", "Address", "Chain", "Venue", "From"), *rows])

    with_context(work)


@app.command()
def remove(
    vault: Annotated[str, typer.Argument(help="Its symbol or address.")], chain: ChainOption
) -> None:
    """Take a vault out of the config file. You can still withdraw from it by its address."""
    from planner.config.builtin import builtin_chains
    from planner.config.lookup import parse_listed
    from wetink.vault_list import remove_vault

    async def work(context: "Context") -> None:
        on = context.chain(chain)
        address = parse_listed(vault, "vault", on.vaults, on)
        if (listed := on.vault(address)) is None:
            raise WetinkError("unknown_vault", f"{address} is not listed on {on.name}.")
        if not _is_own(context, on, listed):
            hint = "To keep deposits out of it, leave it out of policy.allowed_vaults."
            raise WetinkError("built_in_vault", f"{listed.symbol} is built in.", hint)
        path = remove_vault(context.settings, on.id, address)
        typer.echo(f"Removed {listed.symbol} from {path}.")
        built_in = builtin_chains().get(str(on.id), {}).get("vaults", ())
        if any(each["address"] == address for each in built_in):
            typer.echo("It is built in too, so it is still listed.")
        else:
            typer.echo(
                f"Positions no longer count it. Withdraw any shares by its address, {address}."
            )

    with_context(work)


def _is_own(context: "Context", chain: "Chain", vault: "ListedVault") -> bool:
    listing = context.config.file.guardrails.chains.get(chain.id)
    return listing is not None and any(each.address == vault.address for each in listing.vaults)


def _show(chain: "Chain", vetted: "Vetted") -> None:
    from planner.products.vaults.risk_words import risk_words

    entry, asset, words = vetted.entry, vetted.asset, risk_words(vetted.entry.symbol, vetted.risk)
    typer.echo(f"{entry.symbol} is {entry.address} on {chain.name}.")
    rows = [("Design", vetted.risk.kind or "Unknown"), ("Asset", f"{asset.symbol} {asset.address}")]
    for line in words.lines:
        rows.append((line.label, f"{line.text} {line.address or ''}"))
        rows += [("", line.detail)] if line.detail else []
    print_columns(rows, "  ")
    for caution in [*(f"{it.title}. {it.text}" for it in words.alerts), *vetted.cautions]:
        typer.echo(f"Take care: {clean(caution, LONGEST_CELL)}")
    typer.echo("These are facts, not a verdict: a contract can lie about itself.")
