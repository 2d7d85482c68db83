"""The command line. Each command imports what it needs, so that `--help` is quick."""

import asyncio
import json
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version as installed_version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from planner.config.invocation import SERVER_COMMAND, invocation
from wetink.commands import (
    check,
    init,
    install,
    plans,
    policy,
    receivers,
    serve,
    service,
    statement,
    uninstall,
    vaults,
    wallets,
    watches,
)
from wetink.commands.terminal import ACCOUNTS_WALLET

if TYPE_CHECKING:
    from sandbox.world import Sandbox

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(check.check)
app.command()(wallets.connect)
app.command()(init.init)
app.command()(install.install)
app.command()(uninstall.uninstall)
app.command()(serve.serve)
app.command()(statement.statement)
app.command()(service.service)
app.command("open")(serve.open_console)
app.add_typer(plans.app, name="plans")
app.add_typer(policy.app, name="policy")
app.add_typer(receivers.app, name="receivers")
app.add_typer(vaults.app, name="vaults")
app.add_typer(wallets.app, name="wallets")
app.add_typer(watches.app, name="watches")


@app.callback(invoke_without_command=True)
def about(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    account: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="With `oauth` on: act in this wallet's account."),
    ] = None,
) -> None:
    """Your agent drafts the transaction; you sign it.

    With no command: MCP over stdio, with the signing pages on 127.0.0.1.
    """
    if version:
        typer.echo(installed_version("wetink"))
        raise typer.Exit
    ACCOUNTS_WALLET.set(account)


@app.command()
def sandbox(
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    solana: Annotated[bool, typer.Option("--solana", help="Add Solana and PNL.")] = False,
) -> None:
    """Run local chains with play money until stopped."""
    from sandbox.attach import how_to_attach

    with _sandbox(solana=solana) as world:
        chains = [{"chain_id": each.chain_id, "rpc_url": each.rpc_url} for each in world.chains]
        facts = {"config": str(world.config), "owner": world.owner, "chains": chains}
        if as_json:
            typer.echo(json.dumps(facts))
        else:
            typer.echo(how_to_attach(world, SERVER_COMMAND))
            wetink = invocation({"WETINK_CONFIG": str(world.config)})
            typer.echo(f"To open its console, in another terminal:\n\n  {wetink} open")
        threading.Event().wait()


@app.command()
def demo(
    browser: Annotated[bool, typer.Option(help="Open each link, beside printing it.")] = True,
) -> None:
    """The whole loop with play money: a scripted agent drafts, and you sign."""
    from sandbox.demo import run_demo

    program = sys.argv[:1] if Path(sys.argv[0]).stem == "wetink" else SERVER_COMMAND
    with _sandbox() as world:
        walk = run_demo(world, SERVER_COMMAND, [*program, "sandbox"], browser=browser)
        confirmed = asyncio.run(walk)
    raise typer.Exit(0 if confirmed else 1)


@contextmanager
def _sandbox(*, solana: bool = False) -> Iterator["Sandbox"]:
    from sandbox.polymarket.sample_crowd import add_sample_crowd
    from sandbox.world import start_sandbox

    # Unwind on these too, or the chains would outlive us. One that nohup ignores stays ignored.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        TemporaryDirectory(prefix="wetink-") as folder,
        start_sandbox(Path(folder), heartbeat=True, solana=solana) as world,
    ):
        if world.markets:
            add_sample_crowd(world.markets)
        yield world
