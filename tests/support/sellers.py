"""Sellers on loopback: the x402 package's own with its facilitator, and ours for version 1."""

import asyncio
import base64
import json
import socket
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import uvicorn
from eth_account import Account
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from tests.support.stories import pass_time

PRICE = 10_000
URL_KEY = "k3y-in-the-url-0123456789"
ANSWER = "Rain is likely."
DOMAIN = {"name": "Sandbox USD Coin", "version": "2"}
FIELDS = "address,address,uint256,uint256,uint256,bytes32"


@contextmanager
def serving(app):
    """In a thread, since the facilitator blocks while it waits for the chain."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_config=None, log_level="critical", ws="none")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(10)


def settle(chain, payload):
    """As anyone who holds the signature can."""
    owner, payee, *numbers, nonce = payload["authorization"].values()
    return chain.send(
        chain.addresses.usdc,
        f"transferWithAuthorization({FIELDS},bytes)",
        owner,
        payee,
        *map(int, numbers),
        bytes.fromhex(nonce[2:]),
        bytes.fromhex(payload["signature"][2:]),
    )


class Seller:
    """Its attributes are levers. `payments` holds the payload of each paying request."""

    def __init__(self, chain):
        self.chain, self.url = chain, ""
        self.price, self.payee = PRICE, Account.create().address
        self.named_payee = self.payee
        self.answer, self.fails, self.loses_reply = ANSWER, False, False
        # While it is clear, the reply to a payment is held back, after any settlement.
        self.replies = threading.Event()
        self.replies.set()
        self.queries, self.payments = [], []
        # Changes to version 1's offer, and a reply in the offer's place.
        self.old_offer, self.instead = {}, None

    def config(self, sandbox_config, folder, policy=""):
        """The sandbox's config with this seller's sources."""
        tables = [
            f'[x402_sources.{name}]\nurl = "{self.url}/{name}?key={URL_KEY}"\n'
            f'price_cap_usd = "0.05"\nnetwork = {self.chain.chain_id}\n'
            f'payee = "{self.named_payee}"\n{more}\n'
            for name, more in {
                "weather": 'description = "Forecasts for any city"',
                "upfront": "",
                "old": 'method = "POST"\nquery_field = "q"',
            }.items()
        ]
        file = Path(folder) / "purchases.toml"
        text = [sandbox_config.read_text("utf-8"), *tables, f"[policy]\n{policy}\n"]
        file.write_text("\n".join(text), "utf-8")
        return {"WETINK_CONFIG": str(file), "WETINK_VENUES": "x402"}

    @property
    def takings(self):
        return self.chain.balance(self.chain.addresses.usdc, self.named_payee)

    def outlast_payment(self):
        pass_time(self.chain, 11 * 60)

    def app(self, facilitator_url):
        from x402 import x402ResourceServer
        from x402.http import FacilitatorConfig, HTTPFacilitatorClient, PaymentOption
        from x402.http.middleware.fastapi import PaymentMiddlewareASGI
        from x402.http.types import RouteConfig
        from x402.mechanisms.evm.exact import ExactEvmServerScheme
        from x402.schemas import AssetAmount

        network, usdc = f"eip155:{self.chain.chain_id}", self.chain.addresses.usdc
        client = HTTPFacilitatorClient(FacilitatorConfig(url=facilitator_url))
        server = x402ResourceServer(client)
        server.register(network, ExactEvmServerScheme())

        def route(**extra):
            def price(_):
                return AssetAmount(amount=str(self.price), asset=usdc, extra=dict(DOMAIN))

            option = PaymentOption("exact", lambda _: self.payee, price, network, extra=extra)
            return RouteConfig(accepts=option)

        @asynccontextmanager
        async def lifespan(_):
            yield
            await client.aclose()

        app = FastAPI(lifespan=lifespan)
        routes = {"GET /weather": route(), "GET /upfront": route(paymentFlow="upfront")}
        app.add_middleware(PaymentMiddlewareASGI, routes=routes, server=server)
        for path in ("/weather", "/upfront"):
            app.get(path)(self._work)
        app.post("/old")(self._version_1)
        return self._watched(app)

    async def _work(self, request: Request):
        if self.fails:
            return Response("It broke.", 500)
        return Response(self.answer(request) if callable(self.answer) else self.answer)

    async def _version_1(self, request: Request):
        self.queries.append(await request.json())
        if self.instead:
            return self.instead
        offer = {
            "scheme": "exact",
            "network": "sandbox",
            "maxAmountRequired": str(self.price),
            "asset": self.chain.addresses.usdc,
            "payTo": self.payee,
            "resource": str(request.url),
            "description": "",
            "mimeType": "text/plain",
            "maxTimeoutSeconds": 60,
            "extra": DOMAIN,
        } | self.old_offer
        if header := request.headers.get("x-payment"):
            payment = json.loads(base64.b64decode(header))
            payload = payment.pop("payload")
            terms = [payload["authorization"][key] for key in ("to", "value")]
            expected = {"x402Version": 1, "scheme": "exact", "network": "sandbox"}
            if (payment, terms) == (expected, [self.payee, str(self.price)]):
                settle(self.chain, payload)
                return await self._work(request)
        return JSONResponse({"x402Version": 1, "error": "Pay first", "accepts": [offer]}, 402)

    def _watched(self, app):
        async def watched(scope, receive, send):
            if scope["type"] != "http":
                return await app(scope, receive, send)
            request = Request(scope)
            if request.method == "GET":
                self.queries.append(dict(request.query_params))
            header = request.headers.get("payment-signature") or request.headers.get("x-payment")
            if not header:
                return await app(scope, receive, send)
            self.payments.append(json.loads(base64.b64decode(header))["payload"])

            async def pass_on(message):
                await asyncio.to_thread(self.replies.wait, 30)
                # A reply that is begun and never ended makes the server drop the connection.
                if not self.loses_reply or message["type"] == "http.response.start":
                    await send(message)

            return await app(scope, receive, pass_on)

        return watched


def _facilitator(chain):
    from x402 import x402Facilitator
    from x402.mechanisms.evm import FacilitatorWeb3Signer
    from x402.mechanisms.evm.exact import register_exact_evm_facilitator
    from x402.schemas import PaymentPayload, PaymentRequirements

    key, facilitator, app = Account.create(), x402Facilitator(), FastAPI()
    chain.rpc("anvil_setBalance", key.address, hex(10**18))
    signer = FacilitatorWeb3Signer(key.key.hex(), chain.rpc_url)
    register_exact_evm_facilitator(facilitator, signer, f"eip155:{chain.chain_id}")

    @app.get("/supported")
    async def supported():
        return facilitator.get_supported().model_dump(by_alias=True, exclude_none=True)

    @app.post("/{action}")
    async def act(action: str, request: Request):
        body = await request.json()
        answer = await {"verify": facilitator.verify, "settle": facilitator.settle}[action](
            PaymentPayload.model_validate(body["paymentPayload"]),
            PaymentRequirements.model_validate(body["paymentRequirements"]),
        )
        return answer.model_dump(by_alias=True, exclude_none=True)

    return app


@contextmanager
def start_seller(chain):
    seller = Seller(chain)
    with serving(_facilitator(chain)) as facilitator, serving(seller.app(facilitator)) as url:
        seller.url = url
        try:
            yield seller
        finally:
            seller.replies.set()
