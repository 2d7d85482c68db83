"""The signing page's requests without a browser, and sending what they return."""

import time


def send(chain, transaction, **changes):
    """Hands a transaction to anvil as a wallet would, reverting or not. Returns its hash."""
    tx_hash = chain.rpc("eth_sendTransaction", {"gas": hex(1_000_000)} | transaction | changes)
    until = time.monotonic() + 10
    while chain.rpc("anvil_getAutomine") and not chain.rpc("eth_getTransactionReceipt", tx_hash):
        assert time.monotonic() < until, "anvil did not mine it"
        time.sleep(0.01)
    return tx_hash


def send_prepared(chain, plan, sender=None):
    """Sends an envelope's own calldata, by other means than the page."""
    return [
        send(chain, {"from": sender or plan["owner"], "to": step["to"], "data": step["data"]})
        for step in plan["steps"]
    ]


def tick(warning):
    return ":".join(filter(None, [warning["code"], warning.get("about")]))


class Caller:
    def __init__(self, http, url):
        self.http = http
        self.origin, self.token = url.split("/sign#")

    async def post(self, route, **body):
        return await self.http.post(
            f"{self.origin}/api/sign/{route}",
            json={"token": self.token} | body,
            headers={"origin": self.origin},
        )

    async def ok(self, route, **body):
        response = await self.post(route, **body)
        assert response.status_code == 200, response.text
        return response.json()

    async def view(self, **body):
        return await self.ok("view", **body)

    async def consent(self, released=(), **changes):
        """The body of an `open` that agrees to whatever the page would show now."""
        view = await self.view(released=released)
        return {
            "step": view["next_step"],
            "terms": view["terms"] or view["offer"],
            "ticked": [tick(each) for each in view["warnings"]],
            "released": released,
        } | changes

    async def open(self, released=(), **changes):
        consent = await self.consent(released, **changes)
        response = await self.post("open", **consent)
        if response.is_client_error and response.json()["code"] == "review_needed":
            # The background found another plan's transaction meanwhile, and the page now shows it.
            again = await self.consent(released, **changes)
            assert again["ticked"] != consent["ticked"], response.text
            return await self.ok("open", **again)
        assert response.status_code == 200, response.text
        return response.json()

    async def answer(self, opened, **answer):
        route = "report" if "hash" in answer else "close"
        return await self.ok(route, attempt=opened["attempt"], secret=opened["secret"], **answer)

    async def sign_next(self, chain):
        opened = await self.open()
        tx_hash = send(chain, opened["transaction"])
        await self.answer(opened, hash=tx_hash)
        return tx_hash

    async def sign_all(self, chain):
        hashes = []
        while (await self.view())["signable"]:
            hashes.append(await self.sign_next(chain))
        return hashes
