"""The tools that set, list and delete watches. None of them names a destination."""

import json
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

from planner import registry
from planner.core.watch import Request, Watch
from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.products.watches import changing
from planner.products.watches.conditions import conditions_of, family_of_condition
from planner.products.watches.interface import Asked, Proposal, ToolCall
from planner.products.watches.overview import WatchResult, coverage, describe, own_watches
from planner.text import quoted
from planner.toolkit.common import NextAction, WalletNote
from planner.toolkit.tool_context import READS_STORE, ToolContext, TypedAmount, TypedChain, stores
from planner.tools.drafting import checked_request, family_of_request
from planner.tools.instructions import switched_off

WHEN = (
    "schedule, apy_below, better_vault, vault_paused, vault_illiquid, price_falls, peg_falls, "
    "plan_half_done; in markets stop_loss, trader_buys and more"
)
LEVEL = "APY, margin or fall in percent; a peg's or a share's price; minutes"
TARGET = 'Vault or token (default: all held on `chain`); a market and outcome, "slug Yes"; a trader'
PAGE = 30
ONLY_NOTIFIES = "In read mode it only notifies, and drafts nothing."


class WatchSet(BaseModel):
    watch: WatchResult
    # What its request would draft now.
    trial: str | None
    # To tell the user: how things stand now, and what the watch cannot do.
    note: str | None = Field(default=None, exclude_if=lambda it: it is None)
    # Another way to the same end, if the user prefers it.
    alternative: NextAction | None = Field(default=None, exclude_if=lambda it: it is None)
    watching: str
    wallet_note: WalletNote = None


class WatchList(BaseModel):
    watches: list[WatchResult]
    more: bool
    watching: str


def _dropped(old: Watch | None, new: Watch) -> str | None:
    """An agent that changes only the day of a weekly deposit would leave a bare reminder."""
    if old is None or old.request is None or new.request:
        return None
    again = json.dumps({"request": old.request.tool, "arguments": old.request.arguments})
    return (
        "It now drafts nothing, since a change replaces the whole watch. If it still should, "
        f"repeat this call with {again}."
    )


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context
    if context.settings.anonymous:
        return

    async def proposed(asked: Asked) -> Proposal:
        kinds = conditions_of(context)
        if asked.condition not in kinds:
            message = f"There is no condition {quoted(asked.condition)}."
            hint = f"Choose from: {', '.join(kinds)}."
            specs, is_on = registry.built_in(), context.settings.is_on
            if off := [spec for spec in specs if spec.watches and not is_on(spec.name)]:
                hint += f" Other conditions need a venue. {switched_off(off)}"
            raise WetinkError("invalid_argument", message, hint)
        found = await kinds[asked.condition].terms(asked)
        return found if isinstance(found, Proposal) else Proposal(found)

    async def owner_for(
        old: Watch | None, condition: str, request: str | None, arguments: dict[str, Any]
    ) -> str:
        """A wallet of the family that its condition watches, or that its request spends from."""
        family = family_of_condition(context, condition)
        if family is None and request:
            family = await family_of_request(context, tool_context.follower, request, arguments)
        if old is None:
            return await (context.require_owner(family) if family else any_owner())
        if family not in (None, family_of(old.owner)):
            message = f"That watch is for {old.owner}, a wallet of another kind of chain."
            raise WetinkError("wrong_wallet", message, "Set a new one for the other wallet.")
        return old.owner

    async def any_owner() -> str:
        wallets = await context.linked_wallets()
        return context.named_owner or (
            wallets[0].address if wallets else await context.require_owner()
        )

    async def checked(asked: Asked, proposal: Proposal) -> tuple[Request | None, str | None]:
        call = proposal.request
        if call and context.settings.mode != "write":
            return None, ONLY_NOTIFIES
        if call is None and asked.request:
            call = ToolCall(asked.request, dict(asked.arguments))
        if call is None and asked.arguments:
            message = "arguments needs request, the tool to call."
            raise WetinkError("invalid_argument", message, 'Give one, such as "prepare_deposit".')
        if call is None:
            return None, None
        return await checked_request(
            context, tool_context.follower, asked.owner, proposal.terms, call.tool, call.arguments
        )

    @server.tool(annotations=stores(idempotent=True, chain=True))
    async def set_watch(
        when: Annotated[str | None, Field(description=WHEN)] = None,
        chain: TypedChain | None = None,
        target: Annotated[str | None, Field(description=TARGET)] = None,
        level: Annotated[TypedAmount | None, Field(description=LEVEL)] = None,
        schedule: Annotated[str | None, Field(description='"weekly", or cron')] = None,
        time_zone: Annotated[str | None, Field(description="The user's, for a schedule")] = None,
        request: Annotated[str | None, Field(description="A prepare tool to call")] = None,
        arguments: Annotated[dict[str, Any] | None, Field(description="That tool's")] = None,
        watch_id: Annotated[
            str | None, Field(description="To pause one, or replace it whole")
        ] = None,
        paused: bool | None = None,
    ) -> WatchSet:
        """Notifies the user when a condition is met or on a schedule, and can then draft a request
        afresh. It never signs. Tell the user what `watching` says."""
        old = await context.watches.get(watch_id) if watch_id else None
        condition = "_".join((when or ("schedule" if schedule else "")).lower().split())
        owner = await owner_for(old, condition, request, arguments or {})
        asked = Asked(
            condition,
            owner,
            chain,
            target,
            level,
            schedule,
            time_zone,
            request or None,
            arguments or {},
        )
        if old and context.named_owner not in (None, old.owner):
            message = f"That watch is for {old.owner}, and a watch keeps its address."
            raise WetinkError("invalid_argument", message, "Set a new one for the other wallet.")
        watch, trial, remark, alternative = old, None, None, None
        if old is None or asked != Asked("", owner):
            if old and not condition:
                message = "A changed watch replaces the old one whole, so it needs `when`."
                raise WetinkError("invalid_argument", message, "Give all its arguments again.")
            proposal = await proposed(asked)
            own, trial = await checked(asked, proposal)
            remark, alternative = proposal.remark, proposal.alternative
            new = Watch(owner=owner, terms=proposal.terms, request=own, since=context.plans.now())
            watch = await (
                changing.rewrite(context, old.id, new.terms, new.request)
                if old
                else context.watches.add(new)
            )
        assert watch is not None
        # Asking again for a watch that is paused means that it should watch.
        if paused is not None or old is None:
            watch = await changing.pause(context, watch.id, paused=bool(paused))
        [shown] = await describe(context, [watch])
        return WatchSet(
            watch=shown,
            trial=trial,
            note=" ".join(filter(None, (_dropped(old, watch), remark, watch.terms.caveat))) or None,
            alternative=alternative,
            watching=await coverage(context, is_watching=True),
        )

    @server.tool(annotations=READS_STORE)
    async def list_watches(page: Annotated[int, Field(ge=1)] = 1) -> WatchList:
        """The watches, and whether anything is checking them."""
        if not context.settings.links_wallets:
            await any_owner()
        watches = (await own_watches(context))[(page - 1) * PAGE :]
        return WatchList(
            watches=await describe(context, watches[:PAGE]),
            more=len(watches) > PAGE,
            watching=await coverage(context, is_watching=True),
        )

    @server.tool(annotations=stores(idempotent=True, chain=False, destructive=True))
    async def delete_watch(watch_id: str) -> WatchResult:
        """Deletes a watch. The user gets a notice of that."""
        return (await describe(context, [await changing.delete(context, watch_id)]))[0]
