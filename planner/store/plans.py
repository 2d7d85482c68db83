"""Stored plans. Every change is one transaction over the whole plan and its event log."""

import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar, get_args

import sqlalchemy as sa

from planner.core.attempt import Attempt
from planner.core.call_keys import ANY_CALL, built_calls, signers_of
from planner.core.intent import Intent
from planner.core.payments import paid_already
from planner.core.plan import PLAN_SECONDS, Plan, Status
from planner.errors import WetinkError
from planner.policy.budget import PREPARED
from planner.policy.inputs import is_counted, reading_of, total
from planner.policy.rules import decision
from planner.policy.trial_payments import paid_by
from planner.store import queries
from planner.store.database import Database
from planner.store.poll_leases import PollLease, new_lease, read_lease
from planner.store.spending import Spending
from planner.store.tables import calls, events, evidence, looks, plans
from planner.text import clean, quoted

T = TypeVar("T")

# How many of the owner's newest plans are searched for a repeated payment.
RECENT_PAYERS = 20
# And how many for any payment to an address. An older one costs only the offer of a test.
PAST_PAYERS = 1000
JUST_CONFIRMED_SECONDS = 30 * 60
EXPIRIES_AT_ONCE = 100
# PostgreSQL would refuse some other characters, even in a question.
KEY = re.compile(r"[\w-]{1,128}", re.ASCII)
REWRITE = plans.update().where(plans.c.id == sa.bindparam("of"))
MAKE_DUE = looks.update().where(looks.c.plan_id == sa.bindparam("of")).values(due_at=0)


@dataclass(frozen=True)
class Event:
    at: int
    kind: str
    detail: str


def plain_id(typed: str) -> str:
    return clean(typed, 128).strip("`").lower()


class StoreTransaction:
    """The other plans, as one transaction sees them."""

    def __init__(
        self, database: Database, connection: sa.Connection, about: str | None = None
    ) -> None:
        """Among strangers, it sees only the plan that it is `about`."""
        self.now = database.now()
        self._database = database
        self._scope = database.scope_of(about)
        self._connection = connection
        self.spending = Spending(connection, self._scope, self.now)

    def select(self, *where: sa.ColumnElement[bool], limit: int | None = None) -> list[Plan]:
        query = sa.select(plans.c.document).where(plans.c.scope == self._scope, *where)
        rows = self._connection.scalars(query.order_by(plans.c.created_ns.desc()).limit(limit))
        return [Plan.model_validate_json(document) for document in rows]

    def get(self, typed_id: str) -> Plan:
        if plan := self.find(plans.c.id, plain_id(typed_id)):
            return plan
        hint = "list_plans shows the stored ones."
        if self._database.anonymous:
            hint = "Only its whole id leads to a plan. One that expired unsigned is deleted."
        raise WetinkError("unknown_plan", f"There is no plan {quoted(typed_id)}.", hint)

    def find(self, column: sa.Column[str], key: str) -> Plan | None:
        """By an id or a link's token, which is all that a stranger has."""
        if not KEY.fullmatch(key):
            return None
        row = self._connection.execute(queries.by_key(column.name), {"key": key}).first()
        in_reach = row and row.scope == self._database.scope_of(row.id)
        return Plan.model_validate_json(row.document) if row and in_reach else None

    def newest(self, limit: int, statuses: Collection[str], owner: str | None) -> list[Plan]:
        if not (statuses or owner):
            return self.select(limit=limit)
        query = queries.newest(tuple(statuses or get_args(Status)), of_owner=bool(owner))
        return self._fetch(query, owner=owner, limit=limit)

    def overdue(self) -> list[str]:
        """The ids of the plans that time may have expired since they were stored."""
        values = {"scope": self._scope, "now": self.now}
        return list(self._connection.scalars(queries.OVERDUE, values))

    def rivals(self, plan: Plan, keys: Collection[str]) -> list[Plan]:
        """Its signers' other plans that could lay claim to a call with one of these keys."""
        mine = {"signers": signers_of(plan), "other_than": plan.id}
        since = self.now - PLAN_SECONDS
        return self._fetch(queries.RIVALS, keys=[*keys, ANY_CALL], since=since, **mine)

    def deadlines(self, plan: Plan, since: int) -> set[int]:
        """Those of the calls of its signers' other plans."""
        values = {"scope": self._scope, "signers": signers_of(plan), "other_than": plan.id}
        return set(self._connection.scalars(queries.DEADLINES, values | {"since": since}))

    def similar(self, intent: Intent, other_than: str | None) -> list[Plan]:
        if not intent.dedupe_key:
            return []
        mine = {"owner": intent.owner, "other_than": other_than or ""}
        since = self.now - JUST_CONFIRMED_SECONDS
        found = self._fetch(queries.ALIKE, likeness=intent.dedupe_key, since=since, **mine)
        half_done = [
            plan
            for plan in self._fetch(queries.BEGUN, **mine)
            if plan.moved_money and plan.intent.overlaps(intent)
        ]
        alive = [it for it in found if it.may_have_moved or it.status_at(self.now) != "expired"]
        return [*half_done, *alive, *self._paid_alike(intent, other_than, since)]

    def _paid_alike(self, intent: Intent, asking: str | None, since: int) -> list[Plan]:
        """Plans that made one of its payments lately, or at any time since it was drafted."""
        if not (keys := intent.payment_keys):
            return []
        if asking and (own := self.find(plans.c.id, asking)):
            since, paid = min(since, own.created_at), paid_already(own, keys)
            keys = {key for key in keys if key[2] not in paid}
        recent = self.signed(intent.owner, RECENT_PAYERS)
        return [plan for plan in recent if plan.id != asking and paid_already(plan, keys, since)]

    def twin_sent(self, plan: Plan, attempt: Attempt) -> str | None:
        """A plan for the same request whose money moved after this attempt was opened."""
        values = {"owner": plan.intent.owner, "other_than": plan.id, "since": attempt.opened_at - 1}
        alike = self._fetch(queries.ALIKE, likeness=plan.intent.dedupe_key, **values)
        for other in filter(None, [*alike, self.original_of(plan)]):
            here = (it for it in other.successes if it.step.chain_id == attempt.chain_id)
            own = (it for it in here if not (it.step.is_approval or it.step.relayed))
            if any(each.block_number > attempt.head_block for each in own):
                return other.id
        return None

    def original_of(self, plan: Plan) -> Plan | None:
        return self.find(plans.c.id, plan.replaces) if plan.replaces else None

    def in_flight(self, owner: str) -> list[Plan]:
        return self._fetch(queries.ASKED_IN_FLIGHT, owner=owner)

    def signed(self, owner: str, limit: int) -> list[Plan]:
        return self._fetch(queries.SIGNED, owner=owner, limit=limit)

    def asked_of_kind(self, owner: str, prefix: str, limit: int) -> list[Plan]:
        """The newest plans that a wallet was asked for, and whose `dedupe_key` starts so."""
        kind = plans.c.likeness.startswith(prefix, autoescape=True)
        asked = plans.c.unsigned_until.is_(None)
        return self.select(plans.c.owner == owner, asked, kind, limit=limit)

    def paid_before(self, owner: str, payees: Collection[str]) -> set[tuple[str, int]]:
        """Each of these that the owner is known to have paid, with the chain, and maybe others."""
        found = self._fetch(queries.signed_naming(payees), owner=owner, limit=PAST_PAYERS)
        return {each for plan in found for each in paid_by(plan)}

    def last_look(self, plan_id: str) -> PollLease:
        return read_lease(self._connection, plan_id)

    def evidence_holders(self, chain_id: int, tx_hash: str) -> dict[int, str]:
        """Which plan each piece of evidence in this transaction has settled, by log index."""
        query = sa.select(evidence.c.log_index, evidence.c.plan_id).where(
            evidence.c.scope == self._scope,
            evidence.c.chain_id == chain_id,
            evidence.c.hash == tx_hash,
        )
        return {row.log_index: row.plan_id for row in self._connection.execute(query)}

    def events(self, plan_id: str) -> list[Event]:
        query = sa.select(events).where(events.c.plan_id == plan_id).order_by(events.c.id)
        return [Event(row.at, row.kind, row.detail) for row in self._connection.execute(query)]

    def _fetch(self, query: sa.Executable, **values: object) -> list[Plan]:
        rows = self._connection.scalars(query, {"scope": self._scope} | values)
        return [Plan.model_validate_json(document) for document in rows]


class PlanStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def now(self) -> int:
        return self._database.now()

    async def look(self, question: Callable[[StoreTransaction], T]) -> T:
        return await self._database.read(lambda c: question(StoreTransaction(self._database, c)))

    async def add(self, plan: Plan, budget: int | None = None, *, once: bool = False) -> Plan:
        """Its calldata is withheld if, with what is already out, it could pass the day's budget.

        With `once`, its id is not a random one, and a plan that has it already is returned.
        """

        def work(connection: sa.Connection) -> Plan:
            store = StoreTransaction(self._database, connection, plan.id)
            if once and (first := store.find(plans.c.id, plan.id)):
                return first
            if budget is not None and plan.exposed and is_counted(plan.intent):
                valuation = reading_of(plan.baseline).valuation
                at_risk = total([store.spending.at_risk(), valuation.usd if valuation else None])
                plan.over_budget = at_risk is None or at_risk > budget
            plan.record("prepared", plan.baseline.summary)
            for warning in plan.baseline.warnings:
                plan.record("warning", f"{warning.level}: {warning.code}")
            plan.record("policy", decision(plan.baseline.warnings))
            self._save(connection, plan, new=True)
            return plan

        # Nothing else can be changing a plan that is not yet stored, but a budget is shared.
        lock = plan.id if budget is None else self._database.scope_of(plan.id)
        return await self._database.write(work, lock)

    async def get(self, plan_id: str) -> Plan:
        return await self.current(await self.look(lambda store: store.get(plan_id)))

    async def find(self, plan_id: str) -> Plan | None:
        found = await self.look(lambda store: store.find(plans.c.id, plan_id))
        return await self.current(found) if found else None

    async def by_link(self, token: str) -> Plan | None:
        found = await self.look(lambda store: store.find(plans.c.link_token, token))
        return await self.current(found) if found else None

    async def newest(
        self, limit: int, statuses: Collection[str] = (), owner: str | None = None
    ) -> list[Plan]:
        overdue = await self.look(StoreTransaction.overdue)
        for first in range(0, len(overdue), EXPIRIES_AT_ONCE):
            await self._expire(overdue[first : first + EXPIRIES_AT_ONCE])
        return await self.look(lambda store: store.newest(limit, statuses, owner))

    async def with_look(self, plan_id: str) -> tuple[Plan, PollLease]:
        """From one transaction, so the plan holds whatever a look that has ended found."""

        def both(store: StoreTransaction) -> tuple[Plan, PollLease]:
            plan = store.get(plan_id)
            return plan, store.last_look(plan.id)

        plan, last = await self.look(both)
        return await self.current(plan), last

    async def update(
        self, plan_id: str, change: Callable[[Plan, StoreTransaction], T]
    ) -> tuple[Plan, T]:
        """Runs `change` on the plan as it is now. If it raises, nothing is stored."""
        plan_id = plain_id(plan_id)

        def work(connection: sa.Connection) -> tuple[Plan, T]:
            store = StoreTransaction(self._database, connection, plan_id)
            plan = store.get(plan_id)
            before = plan.model_dump_json()
            result = change(plan, store)
            changed = plan.has_news or plan.model_dump_json() != before
            if changed or plan.status_at(store.now) != plan.status:
                self._save(connection, plan, new=False)
            return plan, result

        return await self._database.write(work, self._database.scope_of(plan_id))

    async def reset_breaker(self) -> list[str]:
        def work(connection: sa.Connection) -> list[str]:
            failed = StoreTransaction(self._database, connection).spending.forgive()
            for plan_id in failed:
                row = {"at": self.now(), "kind": "policy", "detail": "breaker reset"}
                connection.execute(events.insert().values(plan_id=plan_id, **row))
            return failed

        return await self._database.write(work)

    async def current(self, plan: Plan) -> Plan:
        """Time alone expires a plan; the first reader after that records it."""
        if plan.status_at(self.now()) != plan.status:
            plan, _ = await self.update(plan.id, lambda _plan, _store: None)
        return plan

    async def _expire(self, ids: list[str]) -> None:
        def expired(store: StoreTransaction) -> list[Plan]:
            found = (store.find(plans.c.id, plan_id) for plan_id in ids)
            return [plan for plan in found if plan and plan.status_at(store.now) != plan.status]

        def work(connection: sa.Connection) -> None:
            for plan in expired(StoreTransaction(self._database, connection)):
                self._save(connection, plan, new=False)

        # An open wallet request keeps a plan alive, and a mere listing should then take no lock.
        if await self.look(expired):
            await self._database.write(work)

    def _save(self, connection: sa.Connection, plan: Plan, *, new: bool) -> None:
        now, scope, was = self.now(), self._database.scope_of(plan.id), plan.status
        log = plan.conclude(now)
        row: dict[str, object] = {
            "status": plan.status,
            "watched": plan.watched or plan.exposed,
            "may_have_moved": plan.may_have_moved,
            "unsigned_until": plan.expires_at if plan.is_unsigned else None,
            "document": plan.model_dump_json(),
        }
        if new or plan.status != was:
            row["changed_at"] = now
        if new:
            row |= {
                "id": plan.id,
                "scope": scope,
                "link_token": plan.link_token,
                "owner": plan.intent.owner,
                "likeness": plan.intent.dedupe_key,
                "created_ns": time.time_ns(),
                "expires_at": plan.expires_at,
            }
            connection.execute(plans.insert(), row)
            connection.execute(new_lease(plan.id, self._database.clock()))
        else:
            connection.execute(REWRITE, row | {"of": plan.id})
            for table in (evidence, calls):
                connection.execute(queries.delete_of_plan(table), {"plan_id": plan.id})
        if built := [
            {"plan_id": plan.id, "scope": scope, "owner": signer, "key": key, "deadline": due}
            for signer, key, due in built_calls(plan)
        ]:
            connection.execute(calls.insert(), built)
        spending = Spending(connection, scope, now)
        if new:
            spending.keep_valuation(plan.id, PREPARED, reading_of(plan.baseline).valuation)
        spending.account_for(plan)
        for each in plan.settlements:
            if each.log_index is not None:
                key = {"chain_id": each.step.chain_id, "hash": each.hash}
                held = {"scope": scope, "log_index": each.log_index, "plan_id": plan.id}
                connection.execute(evidence.insert(), key | held)
        if log and not new:
            self._database.announce(connection, plan.id)
            connection.execute(MAKE_DUE, {"of": plan.id})
        if log:
            rows = [{"plan_id": plan.id, "at": now, "kind": k, "detail": d} for k, d in log]
            connection.execute(events.insert(), rows)
