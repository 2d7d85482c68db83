"""A Solana extension for a `Person`: the Wallet Standard in front of a wallet that holds a key."""

import asyncio
import json
from pathlib import Path
from uuid import uuid4

from sandbox.solana.addresses import from_base58
from sandbox.solana.params import NodeError
from tests.support.bundles import bundled
from tests.support.person import REJECTION, WalletError

SCRIPT = Path(__file__).with_suffix(".js")
PACKAGES = {"@wallet-standard/wallet": "1.1.0"}
NETWORK = "solana:localnet"
TRAITS = {"name": "Test wallet", "chains": [NETWORK], "versions": ["legacy", 0], "lacks": []}


class StandardWallet:
    def __init__(self, keys):
        # A `SolanaWallet`, and the arguments of its `send`.
        self.keys, self.edits = keys, {}
        # The unsigned transactions, the signatures of those that were sent, and the signed texts.
        self.asked, self.sent, self.signed = [], [], []
        # Replace one to change how the wallet behaves.
        self.handlers = {"connect": lambda: self.keys.address, "send": self.send, "sign": self.sign}
        self._open_prompts = []

    @classmethod
    async def install(cls, person, keys, **traits):
        """Beside `TRAITS` there are `accountChains`, and `late`, which waits for the page to call
        `standardAppear()`. `standardOffer(address)` there is a change of account."""
        wallet, binding = cls(keys), f"request{uuid4().hex}"
        makers = await asyncio.to_thread(bundled, SCRIPT.with_suffix(".cjs"), PACKAGES)
        source = SCRIPT.read_text().replace("standardRequest", binding)
        source = source.replace("traits = {}", f"traits = {json.dumps(TRAITS | traits)}")
        await person.profile.expose_function(binding, wallet.request)
        await person.profile.add_init_script(makers.read_text() + source)
        person.profile.on("close", lambda _: wallet.close())
        return wallet

    def send(self, unsigned):
        try:
            self.sent.append(self.keys.send(unsigned, **self.edits))
        except NodeError as error:
            raise WalletError({"code": -32003, "message": str(error)}) from None
        return list(from_base58(self.sent[-1]))

    def send_nowhere(self, unsigned):
        """It answers with the signature, and the network drops the transaction."""
        return list(self.keys.sign(unsigned, **self.edits)[1:65])

    def sign(self, message):
        self.signed.append(message.decode())
        return [list(message), list(bytes(self.keys.sign_message(message)))]

    def reject(self, _):
        raise WalletError(REJECTION)

    def hold(self):
        """From now on each prompt stays open until the test takes its future from this queue and
        gives it a handler, such as `wallet.send`, `wallet.sign` or `wallet.reject`."""
        prompts = asyncio.Queue()

        async def wait(content):
            self._open_prompts.append(decision := asyncio.get_running_loop().create_future())
            await prompts.put(decision)
            return (await decision)(content)

        self.handlers["send"] = self.handlers["sign"] = wait
        return prompts

    def close(self):
        for decision in self._open_prompts:
            if not decision.done():
                decision.set_result(self.reject)

    async def request(self, method, params):
        content = []
        if method != "connect":
            address, *chain, given = params
            if address != self.keys.address or chain != [NETWORK] * (method == "send"):
                return {"error": {"code": -32602, "message": "Invalid account or chain"}}
            content = [bytes(given)]
            self.asked += content * (method == "send")
        try:
            result = self.handlers[method](*content)
            return {"result": await result if asyncio.iscoroutine(result) else result}
        except WalletError as error:
            return {"error": error.args[0]}
