"""`wetink policy`: what each profile decides, and resetting the breaker."""

from typing import TYPE_CHECKING

import typer

from wetink.commands.terminal import with_context

if TYPE_CHECKING:
    from planner.config.settings import Settings
    from planner.context import Context

app = typer.Typer()


@app.callback(invoke_without_command=True)
def show(invocation: typer.Context) -> None:
    """Show what each profile, and your own policy, decides for sample actions."""
    if invocation.invoked_subcommand is not None:
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from planner import registry
    from planner.config.policy import PROFILES, policy_of
    from planner.policy.rules import judge
    from planner.policy.samples import samples
    from planner.tools.policy import limits_of

    settings = with_context(_in_force)
    own = settings.policy
    listed = [vault for chain in settings.known_chains.values() for vault in chain.vaults]
    vault = next(filter(own.allows, listed), listed[0])
    policies = {str(name): policy_of(name) for name in PROFILES} | {"yours": own}

    table = Table("Action", *policies, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    cases = [(policy, samples(policy, vault)) for policy in policies.values()]
    for venue, more in registry.hooks("samples").items():
        if settings.is_on(venue):
            cases = [(policy, its | more(policy)) for policy, its in cases]
    for action in cases[0][1]:
        verdicts = [judge(policy, its[action]) for policy, its in cases]
        table.add_row(action, *(found[0].level if found else "allow" for found in verdicts))
    Console().print(table)
    typer.echo("Safety checks come on top: they halt a deposit into an unlisted vault, say.\n")
    typer.echo(f"Yours is the {settings.profile} profile, with these limits:")
    for key, value in limits_of(own):
        # By identity, since a limit of 0 equals False.
        if value is None or value is False:
            continue
        if key != "outside_hours" or own.hours or own.days:
            shown = (", ".join(value) or "none") if isinstance(value, list) else value
            typer.echo(f"  {key}: {'true' if shown is True else shown}")


@app.command()
def reset() -> None:
    """Let new plans through again after repeated failures. Budgets stay as they are."""
    failed = with_context(lambda context: context.plans.reset_breaker())
    typer.echo(f"The breaker is reset. Failed plans: {', '.join(failed) or 'none'}.")


async def _in_force(context: "Context") -> "Settings":
    """The store may hold the last good limits of a file that has gone."""
    return context.settings
