"""Looking for every call of a plan that has left Wetink, whatever its record says of it."""

from collections.abc import Mapping
from contextlib import suppress

from planner.context import Context
from planner.core.plan import Plan
from planner.core.search import Doubt
from planner.core.settlement import Settlement, UnknownWrapper
from planner.errors import WetinkError
from planner.interfaces.chains import PlanMovedError
from planner.store.plans import StoreTransaction


async def check_finality(context: Context, plan: Plan) -> tuple[Plan, bool, dict[int, WetinkError]]:
    """The plan, whether the nodes would say which blocks are final, and those that failed."""
    by_chain: dict[int, list[Settlement | UnknownWrapper]] = {}
    for each in plan.not_final:
        by_chain.setdefault(plan.chain_of(each), []).append(each)
    answers, failures = [], {}
    for chain_id, loose in by_chain.items():
        try:
            plan, answered = await context.client(chain_id).check_finality(plan, loose)
            answers.append(answered)
        except WetinkError as error:
            plan, failures[chain_id] = await context.plans.get(plan.id), error
    return plan, all(answers), failures


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def advance(
        self, plan: Plan, failed: Mapping[int, WetinkError], changed_by: int | None = None
    ) -> tuple[Plan, int]:
        """The plan, and the head that the chain to be signed on was searched towards.

        A node's failure is noted, and raised once the other chains have been searched. So is each
        of `failed`, whose chains cannot be searched since a reorg there would go unnoticed.
        """
        signing, searched, failure = plan.signing_chain_id, 0, next(iter(failed.values()), None)
        # A plan holds one doubt, and the signing chain's leads. Cleared first, it makes room.
        for chain_id in sorted(plan.chain_ids, key=lambda at: at != signing):
            try:
                if chain_id in failed:
                    raise failed[chain_id]
                hint = changed_by if chain_id == signing else None
                plan, head = await self._advance_on(plan, chain_id, hint)
                searched = head if chain_id == signing else searched
            except WetinkError as error:
                plan, failure = await self.note_failure(plan.id, error.message, chain_id), error
        if failure:
            raise failure
        return await self._note_twin(plan), searched

    async def _advance_on(self, plan: Plan, chain_id: int, hint: int | None) -> tuple[Plan, int]:
        client = self._context.client(chain_id)
        with suppress(PlanMovedError):
            return await client.search(plan, hint)
        return await client.search(await self._context.plans.get(plan.id))

    async def _note_twin(self, plan: Plan) -> Plan:
        """No rebuild runs while a request is open, so nothing else would tell of it."""
        asked = next((each for each in plan.waiting if each.moves_money), None)
        if asked is None:
            return plan
        twin = await self._context.plans.look(lambda store: store.twin_sent(plan, asked))
        if twin == plan.twin_sent:
            return plan

        def record(current: Plan, _store: StoreTransaction) -> None:
            current.twin_sent = twin

        return (await self._context.plans.update(plan.id, record))[0]

    async def note_failure(self, plan_id: str, cause: str, chain_id: int | None = None) -> Plan:
        """With no chain given, none of them is known to have been searched."""

        def record(current: Plan, _store: StoreTransaction) -> None:
            for each in current.exposures:
                if each.moves_money and chain_id in (None, each.chain_id):
                    current.set_doubt(each.chain_id, Doubt(kind="failed", message=cause))

        return (await self._context.plans.update(plan_id, record))[0]
