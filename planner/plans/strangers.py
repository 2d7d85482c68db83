"""What a plan may do when anyone could have drafted it.

Its link could be sent to the owner by a thief. So it pays nobody else, and touches only what the
operator has listed: a vault or token of the thief's own would pay them just as well.
"""

from collections.abc import Iterator
from typing import assert_never

from planner.config.catalog import Chain
from planner.plans.draft import Build, PlanWarning, effects_of, warning
from planner.plans.intents import (
    AnyIntent,
    CancelIntent,
    CashOutIntent,
    ClaimIntent,
    FundingIntent,
    OrderIntent,
    OutcomeIntent,
    RevokeIntent,
    VaultIntent,
)

OWN_SERVER = "A Wetink on your own computer has no such limit."


def public_server_warnings(chain: Chain, intent: AnyIntent, build: Build) -> Iterator[PlanWarning]:
    paid = {each.party for each in effects_of(build.steps) if each.kind == "receive"}
    if (paid | {intent.receiver}) != {intent.owner}:
        message = f"This public server drafts only plans that pay their owner. {OWN_SERVER}"
        yield warning("receiver_owner_only", "halt", message)
    for address in dict.fromkeys(_unlisted(chain, intent)):
        message = f"This public server does not list {address}, and will not use it."
        yield warning("not_listed", "halt", f"{message} {OWN_SERVER}")


def _unlisted(chain: Chain, intent: AnyIntent) -> list[str]:
    match intent:
        case VaultIntent():
            vaults = [each.share.address for each in (intent, intent.target) if each]
            unlisted = [address for address in vaults if not chain.vault(address)]
            token = intent.token
            if token and not (intent.target or token.is_native or chain.token(token.address)):
                unlisted.append(token.address)
            return unlisted
        case CashOutIntent():
            return _unlisted(chain, intent.exit) if intent.exit else []
        case ClaimIntent():
            return [address for address in intent.vaults if not chain.vault(address)]
        case RevokeIntent():
            # Even this would have the owner call the thief's code, under a name of their choice.
            tokens = [grant.token.address for grant in intent.grants]
            return [each for each in tokens if not (chain.token(each) or chain.vault(each))]
        case OrderIntent() | CancelIntent() | FundingIntent() | OutcomeIntent():
            # They call only the contracts that the config names.
            return []
        case _:
            assert_never(intent)
