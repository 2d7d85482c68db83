"""A wallet app that pairs by WalletConnect. The test's `Wallet` decides what it answers."""

import asyncio
import json
import os
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

from sandbox.npm import node_modules, node_program
from scripts.vendor.locked import install
from tests.support.phone.relay import PROJECT_ID

FOLDER = Path(__file__).parent
METHODS = ("eth_sendTransaction", "eth_signTypedData_v4")
SANDBOX_CHAINS = (31337, 31338)
# With only loopback up, Chromium says that it is offline, and the client then tries nothing.
ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })"
READ_QR = """async (image) => {
  const size = 600, drawing = new OffscreenCanvas(size, size).getContext("2d");
  await image.decode();
  drawing.drawImage(image, 0, 0, size, size);
  return jsQR(drawing.getImageData(0, 0, size, size).data, size, size).data;
}"""


async def read_code(page):
    """What a camera would make of the page's QR code."""
    reader = await asyncio.to_thread(node_modules, "jsqr", "1.4.0") / "jsqr" / "dist" / "jsQR.js"
    await page.evaluate(f"() => {{ {await asyncio.to_thread(reader.read_text)} }}")
    return await page.locator("#pairing-qr").evaluate(READ_QR)


class PhoneError(Exception):
    pass


class Phone:
    def __init__(self, process, wallet):
        self.wallet, self._process = wallet, process
        self.events = defaultdict(asyncio.Event)
        # The chain that each request named, and every host beyond loopback that WalletKit tried.
        self.chains_asked, self.strayed = [], []
        self._calls, self._ids, self._answering = {}, count(), set()

    async def pair(self, uri, chains=SANDBOX_CHAINS, methods=METHODS, **more):
        """Grants what it can of the proposal, which it returns."""
        chains = [f"eip155:{each}" for each in chains]
        offer = {"account": self.wallet.account, "chains": chains, "methods": methods}
        return await self._call("pair", uri=uri, **offer | more)

    async def scan(self, page, **options):
        await page.locator("#pairing-code").wait_for()
        proposal = await self.pair(await page.input_value("#pairing-uri"), **options)
        await page.locator("#pairing-code").wait_for(state="hidden")
        return proposal

    async def disconnect(self):
        await self._call("disconnect")

    async def skip(self, seconds):
        await self._call("skip", seconds=seconds)

    async def answered(self):
        """Waits until the relay has every answer that the wallet is giving."""
        await asyncio.gather(*self._answering)

    async def listen(self):
        async for text in self._process.stdout:
            match json.loads(text):
                case {"call": call, "error": error}:
                    self._calls.pop(call).set_exception(PhoneError(error))
                case {"call": call, **rest}:
                    self._calls.pop(call).set_result(rest.get("result"))
                case {"request": request}:
                    self._answering.add(asyncio.create_task(self._answer(**request)))
                case {"event": event}:
                    self.events[event].set()
                case {"strayed": host}:
                    self.strayed.append(host)
        for call in self._calls.values():
            call.set_exception(PhoneError("WalletKit has stopped."))

    def stop_answering(self):
        for task in self._answering:
            task.cancel()

    async def _answer(self, request, **where):
        self.wallet.chain_id = int(where["chainId"].removeprefix("eip155:"))
        self.chains_asked.append(self.wallet.chain_id)
        answer = await self.wallet.request(request["method"], request["params"])
        # A wallet can still send after its session has ended; only its answer is lost.
        with suppress(PhoneError):
            await self._call("respond", id=where["id"], topic=where["topic"], answer=answer)

    async def _call(self, command, **arguments):
        call = next(self._ids)
        done = self._calls[call] = asyncio.get_running_loop().create_future()
        line = json.dumps({"call": call, "command": command} | arguments)
        self._process.stdin.write(f"{line}\n".encode())
        return await asyncio.wait_for(asyncio.shield(done), 60)


@asynccontextmanager
async def running_phone(relay, wallet, name="Pocket", link=""):
    """`link` is the scheme by which the wallet says that it can be opened."""
    modules = await asyncio.to_thread(install, FOLDER) / "node_modules"
    process = await asyncio.create_subprocess_exec(
        node_program("node", "run WalletKit"),
        *(FOLDER / "walletkit.cjs", relay.url, PROJECT_ID, name, link),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"NODE_PATH": str(modules)},
        limit=2**22,
    )
    phone = Phone(process, wallet)
    listening = asyncio.create_task(phone.listen())
    try:
        yield phone
    finally:
        phone.stop_answering()
        process.stdin.close()
        await process.wait()
        await listening
    assert phone.strayed == []
