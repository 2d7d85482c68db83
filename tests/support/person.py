"""A person at a real browser, with a wallet that the test controls and that sends to anvil."""

import asyncio
import json
from pathlib import Path
from uuid import uuid4

from tests.support.caller import send
from tests.support.metamask import provider_script

WALLET_SCRIPT = Path(__file__).with_name("wallet.js")
REJECTION = {"code": 4001, "message": "User rejected the request."}


class WalletError(Exception):
    """Raised by a wallet's handler; `args[0]` reaches the page as the error object."""


class Wallet:
    def __init__(self, chain):
        self.chain, self._chains = chain, {}
        self.account, self.chain_id, self.connected = chain.owner, chain.chain_id, False
        self._open_prompts = []
        self.asked, self.sent, self.methods = [], [], []
        # The typed data of each request to sign, and the signatures that were given.
        self.signed, self.signatures = [], []
        # Replace one to change how the wallet behaves.
        self.handlers = {
            "eth_accounts": lambda: [self.account.lower()] if self.connected else [],
            "eth_requestAccounts": self.connect,
            "eth_chainId": lambda: hex(self.chain_id),
            "wallet_switchEthereumChain": self.switch,
            "eth_getTransactionCount": self.count_transactions,
            "eth_sendTransaction": self.send,
            "eth_signTypedData_v4": self.sign,
            "personal_sign": lambda *params: chain.rpc("personal_sign", *params),
        }

    def connect(self):
        self.connected = True
        return [self.account.lower()]

    def provider_state(self, *_):
        """What MetaMask's provider asks when it starts."""
        return {
            "accounts": self.handlers["eth_accounts"](),
            "chainId": hex(self.chain_id),
            "networkVersion": str(self.chain_id),
            "isUnlocked": True,
        }

    def switch(self, request):
        self.chain_id = int(request["chainId"], 16)

    def add_chain(self, chain):
        self._chains[chain.chain_id] = chain

    def count_transactions(self, *args):
        return self._chains.get(self.chain_id, self.chain).rpc("eth_getTransactionCount", *args)

    def send(self, transaction):
        named = int(transaction.get("chainId", hex(self.chain_id)), 16)
        self.sent.append(send(self._chains.get(named, self.chain), transaction))
        return self.sent[-1]

    def sign(self, address, text):
        typed_data = json.loads(text)
        if int(str(typed_data["domain"]["chainId"]), 0) != self.chain_id:
            raise WalletError({"code": -32602, "message": "chainId must match the active chain"})
        self.signatures.append(self.chain.rpc("eth_signTypedData_v4", address, typed_data))
        return self.signatures[-1]

    def reject(self, *_):
        raise WalletError(REJECTION)

    def fail(self, method, error):
        def refuse(*_):
            raise WalletError(error)

        self.handlers[method] = refuse

    def act_for(self, address):
        self.account, self.connected = address, True

    def offer_batches(self, execute):
        """EIP-5792. `execute` sends a list of calls and returns the transactions' hashes."""

        def send_calls(batch):
            self.sent += execute(batch["calls"])
            return {"id": "the wallet's own id"}

        def status(batch_id):
            if batch_id != "the wallet's own id" or not self.sent:
                raise WalletError({"code": 5730, "message": "Unknown bundle id"})
            return {"status": 200, "receipts": [{"transactionHash": each} for each in self.sent]}

        atomic = {"atomic": {"status": "supported"}}
        self.handlers |= {
            "wallet_getCapabilities": lambda _account, chains: dict.fromkeys(chains, atomic),
            "wallet_sendCalls": send_calls,
            "wallet_getCallsStatus": status,
        }

    def hold(self):
        """From now on each prompt stays open until the test takes its future from this queue and
        gives it a handler, such as `wallet.send`, `wallet.sign` or `wallet.reject`."""
        prompts = asyncio.Queue()

        async def wait(*params):
            decision = asyncio.get_running_loop().create_future()
            self._open_prompts.append(decision)
            await prompts.put(decision)
            return (await decision)(*params)

        self.handlers["eth_sendTransaction"] = self.handlers["eth_signTypedData_v4"] = wait
        return prompts

    def close(self):
        for decision in self._open_prompts:
            if not decision.done():
                decision.set_result(self.reject)

    async def request(self, method, params):
        self.methods.append(method)
        if method in ("eth_sendTransaction", "wallet_sendCalls"):
            self.asked.append(params[0])
        if method == "eth_signTypedData_v4":
            self.signed.append(json.loads(params[1]))
        if method not in self.handlers:
            return {"error": {"code": 4200, "message": f"{method} is not supported"}}
        try:
            result = self.handlers[method](*params)
            return {"result": await result if asyncio.iscoroutine(result) else result}
        except WalletError as error:
            return {"error": error.args[0]}


class Person:
    def __init__(self, profile, wallet):
        self.profile, self.wallet, self.page_errors = profile, wallet, []

    @classmethod
    async def create(cls, browser, chain, *, test_wallet=True, demo_wallet=False, **options):
        # Drawn without a graphics card, a waiting step's pulse takes a sixth of a core.
        options = {"reduced_motion": "reduce"} | options
        person = cls(await browser.new_context(**options), Wallet(chain))
        person.profile.set_default_timeout(15_000)
        if test_wallet:
            await person.profile.expose_function("walletRequest", person.wallet.request)
            await person.profile.add_init_script(path=WALLET_SCRIPT)
        if not demo_wallet:
            await person.profile.route(
                "**/sandbox/*wallet.js", lambda route: route.fulfill(content_type="text/javascript")
            )
        return person

    async def open(self, url):
        page = await self.profile.new_page()
        page.on("pageerror", self._note_error)
        await page.goto(url)
        return page

    async def add_metamask(self):
        """Puts MetaMask's own provider in front of `wallet`. Create with `test_wallet=False`."""
        wallet = self.wallet
        wallet.handlers["metamask_getProviderState"] = wallet.provider_state

        async def request(method, params):
            return await wallet.request(method, params if isinstance(params, list) else [params])

        await self.profile.expose_function("walletRequest", request)
        await self.profile.add_init_script(path=await asyncio.to_thread(provider_script))

    async def add_wallet(self, name, arrival="announced"):
        """A further extension. An "injected" one only sets window.ethereum, and a "late" one
        waits for the page to call `walletAppear()`."""
        wallet, binding = Wallet(self.wallet.chain), f"request{uuid4().hex}"
        await self.profile.expose_function(binding, wallet.request)
        source = WALLET_SCRIPT.read_text().replace("walletRequest", binding)
        source = source.replace('"Test wallet"', json.dumps(name)).replace("test.wallet", binding)
        source = source.replace('arrival = "announced"', f'arrival = "{arrival}"')
        await self.profile.add_init_script(source)
        return wallet

    def _note_error(self, error):
        self.page_errors.append(error)

    async def leave(self):
        await self.profile.close()
        self.wallet.close()
        assert self.page_errors == []
