"""What a plan may do when anyone could have drafted it.

Its link could be sent to the owner by a thief. So it pays nobody else, and touches only what the
operator has listed: a vault or token of the thief's own would pay them just as well.
"""

from collections.abc import Iterator

from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.intent import Intent
from planner.core.step import effects_of
from planner.core.warnings import PlanWarning, warning

OWN_SERVER = "A Wetink on your own computer has no such limit."


def public_server_warnings(chain: Chain, intent: Intent, build: Build) -> Iterator[PlanWarning]:
    paid = {each.party for each in effects_of(build.steps) if each.kind == "receive"}
    if (paid | set(intent.payees)) != {intent.owner}:
        message = f"This public server drafts only plans that pay their owner. {OWN_SERVER}"
        yield warning("receiver_owner_only", "halt", message)
    for address in dict.fromkeys(intent.unlisted(chain)):
        message = f"This public server does not list {address}, and will not use it."
        yield warning("not_listed", "halt", f"{message} {OWN_SERVER}")
