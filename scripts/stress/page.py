"""The signing page without a browser. It keeps to static/sign/sign.js and static/sign/journal.js.

The wallet's answer is kept before it is reported, and reported until Wetink has it. The wallet is
asked only for an attempt that this page has just opened. An attempt is released only if the wallet
did not send it, and it is still there when the person comes back days later.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import httpx

from tests.support.caller import Caller, tick

Json = dict[str, Any]

PAUSE_SECONDS = 0.4
# How many views a person watches a request that their wallet does not show, before leaving.
PATIENCE = 4
OUTAGES_BEFORE_ASKING = 25
ROUTES = {"hash": "report", "signature": "submit", "state": "close"}


class UnansweredError(Exception):
    """An outage, or a refusal that the page would show and let the person try again."""

    def __init__(self, *, final: bool = False) -> None:
        self.final = final


@dataclass
class Page:
    caller: Caller
    # Returns {"hash": ...}, {"signature": ...}, {"state": "rejected"}, or None for no answer.
    wallet: Callable[[Json], Awaitable[Json | None]]
    # Told of each moment at which a process could be killed.
    reached: Callable[[str], None]
    # Where the pages are now: another program may take the port while no Wetink holds it.
    origin: Callable[[], Awaitable[str]]
    answers: Counter[str]
    batches: bool = False
    # The attempts whose transaction the wallet's own activity list shows.
    sent: set[str] = field(default_factory=set)
    # The release key of each attempt that the person has given up.
    released: dict[str, str] = field(default_factory=dict)
    # The attempts that were still open when the person left.
    _left: set[str] = field(default_factory=set)
    _journal: list[Json] = field(default_factory=list)

    async def follow(self) -> Json:
        """Signs what it may. Returns the last view: the plan's end, or a request that is stuck."""
        waited = outages = 0
        while True:
            try:
                await self._deliver()
                view, outages = await self._post("view", released=[*self.released.values()]), 0
                view["attempts"] = [it for it in view["attempts"] if it["id"] not in self.released]
                if asked := {each["id"]: each["release_key"] for each in view["attempts"]}:
                    waited += not (asked.keys() & self.sent or view["problem"])
                    if waited > PATIENCE and asked.keys() <= self._left:
                        self.released |= asked
                    elif waited > PATIENCE:
                        self._left |= asked.keys()
                        return view
                elif not (view["signable"] or view["signs_later"]):
                    return view
                elif terms := view["terms"] or view["offer"]:
                    waited = 0
                    await self._ask(view, terms)
                    continue
            except UnansweredError:
                outages += 1
                if outages % OUTAGES_BEFORE_ASKING == 0:
                    self.caller.origin = await self.origin()
            await asyncio.sleep(PAUSE_SECONDS)

    async def _ask(self, view: Json, terms: str) -> None:
        ticked = [tick(each) for each in view["warnings"]]
        consent = {"terms": terms, "ticked": ticked, "released": [*self.released.values()]}
        ahead = [it for it in view["steps"] if it["state"] == "waiting" and not it["by_service"]]
        several = sum(each["leg"] == ahead[0]["leg"] for each in ahead) > 1
        form = "batch" if self.batches and several else "step"
        self.reached("open")
        opened = await self._post("open", step=view["next_step"], form=form, **consent)
        self.reached("wallet")
        if answer := await self.wallet(opened):
            self._journal.append({key: opened[key] for key in ("attempt", "secret")} | answer)
        self.reached("report")

    async def _deliver(self) -> None:
        while self._journal:
            entry = self._journal[0]
            [route] = (ROUTES[key] for key in entry if key in ROUTES)
            try:
                # The page sends a signature again when it hears nothing, while the first may
                # still be under way. Here it always does.
                copies = range(2 if route == "submit" else 1)
                await asyncio.gather(*(self._post(route, **entry) for _ in copies))
            except UnansweredError as error:
                if not error.final:
                    raise
                if route == "submit":
                    del entry["signature"]
                    self._journal.append(entry | {"state": "withdrawn"})
            del self._journal[0]

    async def _post(self, route: str, **body: object) -> Json:
        try:
            response = await self.caller.post(route, **body)
        except httpx.TransportError:
            self.answers["outage"] += 1
            raise UnansweredError from None
        if response.is_success:
            return response.json()
        status = response.status_code
        code = "crash" if status == 500 else response.json()["code"]
        self.answers[code] += 1
        raise UnansweredError(final=status < 500 and code not in ("unknown_link", "rate_limited"))
