"""The console's requests about receivers without a browser, and the wallets that sign them."""

from eth_account import Account
from eth_account.messages import encode_typed_data
from eth_utils import keccak, to_hex

from tests.support.accounts.contracts import Contract, install
from tests.support.accounts.safe import DELEGATECALL, NOBODY, RELEASES, Proposal, Safe, _artifact
from tests.support.accounts.sending import sign_hash, succeed
from tests.support.portfolio import console_url


def digest(request):
    """By another implementation than Wetink's."""
    message = encode_typed_data(full_message=request["typed_data"])
    return keccak(b"\x19" + message.version + message.header + message.body)


def by_key(key):
    return lambda request: to_hex(sign_hash(key, digest(request)))


def by_node(chain, account=None):
    return lambda request: chain.rpc(
        "eth_signTypedData_v4", account or chain.owner, request["typed_data"]
    )


def new_key(chain):
    key = Account.create()
    chain.fund(key.address)
    return key


def code(response):
    assert not response.is_success, response.text
    return response.json()["code"]


async def link_wallet(agent, address, name=None):
    """As anyone can who holds a connect link. With no name, it becomes the default."""
    context = agent.tool_context.context
    await context.database.write(lambda it: context.wallets.link_in(it, address, name))


class Console:
    def __init__(self, http, origin, key):
        self.http, self.origin, self.key = http, origin, key

    @classmethod
    async def of(cls, agent):
        origin, _, token = (await console_url(agent)).partition("/#")
        return await cls.entered(agent.http, origin, token)

    @classmethod
    async def entered(cls, http, origin, token):
        url, headers = f"{origin}/api/console/enter", {"origin": origin}
        response = await http.post(url, json={"token": token}, headers=headers)
        return cls(http, origin, response.json()["key"])

    async def post(self, route="", **body):
        url = f"{self.origin}/api/console/receivers/{route}".rstrip("/")
        return await self.http.post(
            url, json={"key": self.key} | body, headers={"origin": self.origin}
        )

    async def asking(self, wallet, label, address=None, **changes):
        """To save it, or with no address to remove it."""
        body = {"wallet": wallet, "label": label, "wallet_chain_id": 31337}
        if address is None:
            return await self.post("ask-to-remove", **body | changes)
        return await self.post(
            "ask-to-save", **body | {"address": address, "chain_id": 31337} | changes
        )

    async def ask(self, *what, **changes):
        response = await self.asking(*what, **changes)
        assert response.is_success, response.text
        return response.json()

    async def hand_in(self, request, signature):
        return await self.post("signed", ticket=request["ticket"], signature=signature)

    async def change(self, sign, *what, **changes):
        request = await self.ask(*what, **changes)
        assert (await self.hand_in(request, sign(request))).json() == {"done": True}
        return request


class SigningSafe(Safe):
    """With its makers' fallback handler, by which a Safe answers for a message."""

    def __init__(self, chain, version="1.4.1", **options):
        super().__init__(chain, version, **options)
        self._package = RELEASES[version][0]
        handler = _artifact(self._package, "handler/CompatibilityFallbackHandler")
        setting = self._safe.encode("setFallbackHandler", install(chain, handler).address)
        succeed(chain, self.send([{"to": self.address, "data": to_hex(setting)}]))
        self._handler = Contract(chain, handler, self.address)

    def sign(self, request, signers=2):
        wrapped = self._handler.read("getMessageHash", digest(request))
        return to_hex(b"".join(sign_hash(key, wrapped) for key in self._keys[:signers]))

    def sign_on_chain(self, request):
        library = install(self.chain, _artifact(self._package, "libraries/SignMessageLib"))
        data, nonce = library.encode("signMessage", digest(request)), self._safe.read("nonce")
        arguments = (library.address, 0, data, DELEGATECALL, 0, 0, 0, NOBODY, NOBODY)
        safe_tx_hash = to_hex(self._safe.read("getTransactionHash", *arguments, nonce))
        succeed(self.chain, self.execute(Proposal(safe_tx_hash, nonce, arguments)))
