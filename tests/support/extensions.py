"""Test wallets that behave as two real extensions do, according to their source."""

import json

from tests.support.person import WALLET_SCRIPT, Wallet, WalletError

UNAUTHORIZED = {"code": 4100, "message": "The requested method has not been authorized."}


class Taho(Wallet):
    """Taho 0.66.0: its manifest, and `provider-bridge` and `internal-ethereum-provider` under
    `background/services`. It starts on Ethereum, and lacks the sandbox's chains."""

    TRAITS = json.dumps({"hosts": ["localhost"], "bareErrors": True})
    OPEN_TO_ANY_SITE = ("eth_chainId", "eth_accounts", "eth_requestAccounts")

    def __init__(self, chain):
        super().__init__(chain)
        self.chain_id, self.networks = 1, {1: None}
        self.handlers["wallet_addEthereumChain"] = self.add_network

    def switch(self, request):
        if int(request["chainId"], 16) not in self.networks:
            message = "The Provider is not connected to the requested chain."
            raise WalletError({"code": 4901, "message": message})
        super().switch(request)

    def add_network(self, request):
        """Any failure is reported as the person's rejection. A new network is not selected."""
        wanted = ("chainId", "chainName", "nativeCurrency", "blockExplorerUrls", "rpcUrls")
        if not all(request.get(key) for key in wanted):
            self.reject()
        if not all(request["nativeCurrency"].get(key) for key in ("decimals", "name", "symbol")):
            self.reject()
        self.networks[int(request["chainId"], 16)] = request

    def send(self, transaction):
        if int(transaction.get("chainId", hex(self.chain_id)), 16) != self.chain_id:
            raise WalletError(UNAUTHORIZED)
        return super().send(transaction)

    def prompt_shows(self):
        """The last message, as `TypedDataSignatureDetails.tsx` prints it."""
        data = self.signed[-1]
        fields = {name: _as_javascript_prints(value) for name, value in data["message"].items()}
        return {"Name": data["domain"]["name"], "Type": data["primaryType"], **fields}

    async def request(self, method, params):
        if not self.connected and method not in self.OPEN_TO_ANY_SITE:
            return {"error": UNAUTHORIZED}
        return await super().request(method, params)


class Rivet(Wallet):
    """Rivet 0.0.14: `src/provider.ts` and `src/entries/background/rpc.ts`. It hands a method that
    it does not know to its node, and replaces the code of the node's error with -1."""

    TRAITS = "{}"

    def __init__(self, chain):
        super().__init__(chain)
        del self.handlers["wallet_switchEthereumChain"]
        self.handlers["wallet_getCapabilities"] = lambda *_: {
            hex(self.chain_id): {"atomicBatch": {"supported": False}}
        }

    async def request(self, method, params):
        answer = await super().request(method, params)
        if method in self.handlers:
            return answer
        lines = ["An unknown RPC error occurred.", "", "Details: Method not found"]
        return {"error": {"code": -1, "message": "\n".join([*lines, "Version: dev-wallet@0.0.0"])}}


async def install(kind, person):
    """Gives that extension to a person who was created with `test_wallet=False`."""
    person.wallet = kind(person.wallet.chain)
    source = WALLET_SCRIPT.read_text().replace("traits = {}", f"traits = {kind.TRAITS}")
    await person.profile.expose_function("walletRequest", person.wallet.request)
    await person.profile.add_init_script(source.replace("Test wallet", kind.__name__))
    return person.wallet


def _as_javascript_prints(value):
    if isinstance(value, list):
        return ",".join(map(_as_javascript_prints, value))
    return "[object Object]" if isinstance(value, dict) else str(value)
