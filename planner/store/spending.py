"""What the policy counts, kept beside the plans so that no check has to read them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sqlalchemy as sa

from planner.config.policy_values import DOLLAR, MOST_DOLLARS
from planner.core.intent import UnknownIntent
from planner.core.plan import Plan
from planner.policy.budget import APPROVAL, OUT, charges_of, has_failed
from planner.policy.inputs import Holdings, UsdValuation, total
from planner.policy.schedule import DAY_SECONDS, day_start
from planner.store.queries import delete_of_plan, rows_of_plan
from planner.store.tables import appraisals, charges, failures, plans

# Over any limit, and small enough for a database to add up.
MOST_CHARGED = MOST_DOLLARS * DOLLAR + 1


def _not_own_approval(plan_id: str | sa.BindParameter[str]) -> sa.ColumnElement[bool]:
    """What a plan holds for its approval is the very money that it now asks for."""
    return (charges.c.plan_id != plan_id) | (charges.c.step_id != APPROVAL)


_SUM = sa.select(sa.func.sum(charges.c.usd), sa.func.count(charges.c.usd), sa.func.count()).where(
    charges.c.scope == sa.bindparam("scope")
)
_COUNTED = _SUM.where(charges.c.counted, _not_own_approval(sa.bindparam("asking")))
# A charge that is dated after today was made under a fast clock, and its block has the true date.
_MISDATED = charges.c.mined_at >= sa.bindparam("until")
_TRUE_DATE = sa.func.coalesce(charges.c.block_time, sa.bindparam("now"))
SPENT = _COUNTED.where(
    charges.c.mined_at >= sa.bindparam("since"), ~_MISDATED | (sa.bindparam("since") <= _TRUE_DATE)
)
RESERVED = _COUNTED.where(charges.c.mined_at.is_(None))
# What may have been sent on an earlier day, while no node could tell, is no risk to today's budget.
STILL_OUT = _SUM.where(
    charges.c.mined_at.is_(None),
    charges.c.key == OUT,
    sa.exists().where(plans.c.id == charges.c.plan_id, plans.c.expires_at > sa.bindparam("since")),
)
REDATE = (
    charges.update()
    .where(charges.c.scope == sa.bindparam("of"), _MISDATED, charges.c.mined_at > _TRUE_DATE)
    .values(mined_at=_TRUE_DATE)
)


@dataclass(frozen=True)
class Usage:
    """None when something counted had no price."""

    spent: int | None
    reserved: int | None


class Spending:
    def __init__(self, connection: sa.Connection, scope: str, now: int) -> None:
        self._connection, self._scope, self._now = connection, scope, now

    def today(self, asking: str | None = None) -> Usage:
        """A reservation belongs to every day on which it is open."""
        mine = {"scope": self._scope, "asking": asking or ""} | self._day
        return Usage(spent=self._sum(SPENT, mine), reserved=self._sum(RESERVED, mine))

    def today_on(self, step_id: str, other_than: str | None = None) -> Usage:
        """The part of today's use that is for steps with this id, for a budget of their own."""
        its = (charges.c.step_id == step_id) & (charges.c.plan_id != (other_than or ""))
        mine = {"scope": self._scope, "asking": ""} | self._day
        return Usage(self._sum(SPENT.where(its), mine), self._sum(RESERVED.where(its), mine))

    def at_risk(self) -> int | None:
        """Today's use, if every call that is out were sent too."""
        usage = self.today()
        out = self._sum(STILL_OUT, {"scope": self._scope, "since": day_start(self._now)})
        return total([usage.spent, usage.reserved, out])

    def in_flight(
        self, seen: Holdings, asking: str | None = None
    ) -> list[tuple[tuple[int, str], int | None]]:
        """Deposits that `seen` may not show: still reserved, or mined after it was read."""
        query = sa.select(charges).where(
            charges.c.scope == self._scope,
            charges.c.owner.in_(seen.wallets),
            charges.c.vault.is_not(None),
            _not_own_approval(asking or ""),
        )
        return [
            ((row.chain_id, row.vault), row.usd)
            for when in (charges.c.mined_at.is_(None), charges.c.mined_at > self._now - DAY_SECONDS)
            for row in self._connection.execute(query.where(when))
            if row.block is None or row.block > seen.blocks.get(row.chain_id, row.block)
        ]

    def failures(self) -> list[int]:
        query = sa.select(failures.c.at).where(self._unforgiven).order_by(failures.c.at)
        return list(self._connection.scalars(query))

    def forgive(self) -> list[str]:
        """Returns the plans whose failures no longer count."""
        ids = list(self._connection.scalars(sa.select(failures.c.plan_id).where(self._unforgiven)))
        self._connection.execute(failures.update().where(self._unforgiven).values(forgiven=True))
        return ids

    def keep_valuation(self, plan_id: str, attempt_id: str, valuation: UsdValuation | None) -> None:
        if valuation:
            row = {"plan_id": plan_id, "attempt_id": attempt_id}
            document = valuation.model_dump_json()
            self._connection.execute(appraisals.insert(), row | {"document": document})

    def account_for(self, plan: Plan) -> None:
        """Brings the plan's rows up to date, in the transaction that changes it."""
        self._connection.execute(REDATE, {"of": self._scope} | self._day)
        self._charge(plan)
        its = {"plan_id": plan.id}
        if not has_failed(plan):
            self._connection.execute(delete_of_plan(failures), its)
        elif self._connection.execute(rows_of_plan(failures), its).first() is None:
            row = {"plan_id": plan.id, "scope": self._scope, "at": self._now, "forgiven": False}
            self._connection.execute(failures.insert().values(**row))

    def _charge(self, plan: Plan) -> None:
        run, its = self._connection.execute, {"plan_id": plan.id}
        prices = {
            row.attempt_id: UsdValuation.model_validate_json(row.document)
            for row in run(rows_of_plan(appraisals), its)
        }
        before = run(rows_of_plan(charges), its).all()
        first_seen = {row.key: row.mined_at for row in before}
        due = list(charges_of(plan, prices))
        if isinstance(plan.intent, UnknownIntent):
            # Only its venue could say whether it adds risk, and how much, so its last word holds.
            usd = max((row.usd for row in before if row.usd is not None), default=None)
            due = [replace(each, usd=usd) for each in due] if before else []
        run(delete_of_plan(charges), its)
        rows = [
            {
                "plan_id": plan.id,
                "key": each.key,
                "scope": self._scope,
                "owner": plan.intent.owner,
                "chain_id": plan.intent.last_chain_id if each.vault else plan.intent.chain_id,
                "step_id": each.step_id,
                "vault": each.vault,
                "usd": None if each.usd is None else min(each.usd, MOST_CHARGED),
                "counted": each.counted,
                "block": each.block,
                "block_time": each.block_time,
                "mined_at": None if each.block is None else first_seen.get(each.key, self._now),
            }
            for each in due
        ]
        if rows:
            run(charges.insert(), rows)

    def _sum(self, query: sa.Executable, values: Mapping[str, object]) -> int | None:
        added, priced, rows = self._connection.execute(query, values).one()
        return int(added or 0) if priced == rows else None

    @property
    def _day(self) -> dict[str, int]:
        since = day_start(self._now)
        return {"now": self._now, "since": since, "until": since + DAY_SECONDS}

    @property
    def _unforgiven(self) -> sa.ColumnElement[bool]:
        return (failures.c.scope == self._scope) & (failures.c.forgiven == sa.false())
