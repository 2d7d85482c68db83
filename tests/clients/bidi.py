"""Just enough WebDriver BiDi to use Firefox. Playwright sends a command that its ESR lacks."""

import asyncio
import itertools
import json
import re
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

PATIENCE_SECONDS = 30


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self._tab = socket, itertools.count(), None
        # Uncaught errors, and what the content security policy blocked.
        self.errors = []

    async def send(self, method, **params):
        number = next(self._ids)
        await self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(await self._socket.recv())).get("id") != number:
            if reply.get("params", {}).get("level") == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, url):
        self._tab = (await self.send("browsingContext.create", type="tab"))["context"]
        await self.send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def evaluate(self, expression):
        target = {"context": self._tab}
        done = await self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"]

    async def find(self, selector, text=""):
        """Waits for a visible element with this text."""
        search = (
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".find((it) => it.checkVisibility() && it.textContent.includes({json.dumps(text)}))"
        )
        for _ in range(PATIENCE_SECONDS * 10):
            if (found := await self.evaluate(search))["type"] == "node":
                return {"sharedId": found["sharedId"]}
            await asyncio.sleep(0.1)
        shown = (await self.evaluate("document.body.innerText"))["value"]
        raise AssertionError(f"No {selector} says {text!r}:\n{shown}\n{self.errors}")

    async def click(self, selector, text=""):
        origin = {"type": "element", "element": await self.find(f"{selector}:not(:disabled)", text)}
        await self.send(
            "script.callFunction",
            functionDeclaration="(it) => it.scrollIntoView()",
            arguments=[origin["element"]],
            target={"context": self._tab},
            awaitPromise=False,
        )
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        await self.send("input.performActions", context=self._tab, actions=[mouse])


@asynccontextmanager
async def start_firefox(program, profile):
    profile.mkdir()
    flags = ("--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile)
    process = await asyncio.create_subprocess_exec(
        program, *flags, env={"HOME": str(profile)}, stderr=asyncio.subprocess.PIPE
    )
    try:
        while not (address := re.search(rb"ws://\S+", line := await process.stderr.readline())):
            assert line, "Firefox ended before it listened."
        async with connect(f"{address[0].decode()}/session", max_size=None, proxy=None) as socket:
            firefox = Firefox(socket)
            await firefox.send("session.new", capabilities={})
            await firefox.send("session.subscribe", events=["log.entryAdded"])
            yield firefox
    finally:
        process.terminate()
        await process.communicate()
