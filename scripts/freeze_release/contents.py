"""What a store holds, as this release reads it. A later release must read the same from it."""

from contextlib import aclosing
from dataclasses import astuple, replace
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from planner.config.settings import Settings
from planner.context import Context
from planner.core.plan import Plan
from planner.store.grants import Grants
from planner.store.groups import GroupStore
from planner.store.ledger import Ledger
from planner.store.plans import StoreTransaction
from planner.store.tables import account_wallets, ledger_searches, plan_groups


async def contents(settings: Settings, now: int) -> dict[str, Any]:
    """The records of one computer's user, and under "accounts" those of each who signed in."""
    async with aclosing(Context(settings, lambda: now)) as context:
        held = await _of_scope(context) | {"seal_key": await context.seal_key(), "accounts": []}
    signing_in = replace(settings, oauth=True, owner=None).for_hosting()
    async with aclosing(Context(signing_in, lambda: now)) as context:
        members = sa.select(account_wallets.c.address).order_by("address")
        for address in await context.database.read(lambda it: it.scalars(members).all()):
            with context.as_account(await context.accounts.of_wallet(address)):
                grants = to_jsonable_python(await Grants(context.database).of_account())
                held["accounts"].append(await _of_scope(context) | {"grants": grants})
    return held


async def _of_scope(context: Context) -> dict[str, Any]:
    def plans(store: StoreTransaction) -> dict[str, object]:
        return {plan.id: _facts(plan, store) for plan in reversed(store.select())}

    async def listed(*columns: sa.Column[Any]) -> list[sa.Row[Any]]:
        query = sa.select(*columns).where(columns[0].table.c.scope == context.database.scope)
        return list(
            await context.database.read(lambda it: it.execute(query.order_by(*columns)).all())
        )

    groups = [await GroupStore(context.database).get(*it) for it in await listed(plan_groups.c.id)]
    searches = await listed(ledger_searches.c.chain_id, ledger_searches.c.holder)
    receivers = await context.receivers.all()
    held = {
        "owner": await context.key_values.get("owner"),
        "receivers": [(it.label, it.address, it.chain_id) for it in receivers],
        "wallets": await context.wallets.all(),
        "groups": [(it.id, it.link_token, list(it.members)) for it in groups],
        "watches": await context.watches.all(),
        "notices": await context.watches.notices(),
        "ledgers": [await Ledger(context.database, *it).load() for it in searches],
    }
    return to_jsonable_python(held | await context.plans.look(plans))


def _facts(plan: Plan, store: StoreTransaction) -> dict[str, object]:
    return {
        "action": plan.intent.action,
        "status": plan.status_at(store.now),
        "owner": plan.intent.owner,
        "link": plan.link_token,
        "summary": plan.baseline.summary,
        "steps": [step.id for step in plan.baseline.steps],
        "attempts": [(it.id, it.state, it.hints, it.lapses_at) for it in plan.attempts],
        "settlements": [
            (it.step.id, it.result, it.hash, [seen.amount for seen in it.observations])
            for it in plan.settlements
        ],
        "events": [astuple(event) for event in store.events(plan.id)],
    }
