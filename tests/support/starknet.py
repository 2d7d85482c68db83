"""Starknet for tests. Asking for `starknet` switches it on in `environment`, and in each agent."""

import asyncio
import json
from pathlib import Path
from uuid import uuid4

import pytest

from planner.chains.starknet.felts import short_string
from sandbox.starknet.chain import RELAYER, STRK, USDC, start_starknet
from sandbox.starknet.circle import open_circle
from sandbox.starknet.ledger import RevertError
from sandbox.starknet.node import strict_felt
from tests.support.person import WalletError

SCRIPT = Path(__file__).with_name("starknet_wallet.js")
# What the wallet takes from the shielded balance to repay the relayer.
POOL_FEE = 250_000
CODES = {
    "USER_REFUSED_OP": 113,
    "INVALID_REQUEST_PAYLOAD": 114,
    "CHAIN_ID_NOT_SUPPORTED": 117,
    "NOT_REGISTERED": 118,
    "INSUFFICIENT_PRIVATE_BALANCE": 119,
    "UNKNOWN_ERROR": 163,
}
CAUSES = {
    "ACTIONS_OUT_OF_ORDER": "INVALID_REQUEST_PAYLOAD",
    "NEGATIVE_INTERMEDIATE_BALANCE": "INSUFFICIENT_PRIVATE_BALANCE",
}
FIELDS = {
    "deposit": {"token", "amount"},
    "withdraw": {"token", "amount", "recipient"},
    "transfer": {"token", "amount", "recipient"},
    "invoke": {"contract", "calldata"},
}
SENDS = ("wallet_addInvokeTransaction", "wallet_strk20InvokeTransaction")


@pytest.fixture
def starknet():
    with start_starknet() as chain:
        yield chain


@pytest.fixture
def starknet_circle(starknet, chain):
    with open_circle(starknet, chain.services.bridge) as circle:
        yield circle


@pytest.fixture
def starknet_wallet(starknet):
    """Deployed and registered, with 1,000 USDC, 100 more that are shielded, and 10 STRK."""
    return StarknetWallet(starknet, "owner", usdc=1_000 * 10**6, shielded=100 * 10**6, strk=10**19)


def wallet_error(name):
    return WalletError({"code": CODES[name], "message": f"An error occurred ({name})"})


class StarknetWallet:
    """The wallet API, scripted. Set an attribute to change how it behaves."""

    def __init__(
        self, starknet, name, *, usdc=0, shielded=0, strk=0, deployed=True, registered=True
    ):
        self.starknet, self.address = starknet, starknet.account(name, deployed=deployed)
        starknet.mint(self.address, usdc)
        starknet.mint(self.address, strk, STRK)
        if deployed and registered:
            starknet.register(self.address)
            starknet.give_shielded(self.address, shielded)
        starknet.age()
        self.has_privacy, self.network, self.connected = True, "localnet", False
        # It rejects; it sends and then times out; it sends what will fail.
        self.rejects = self.loses_hash = self.forces = False
        self.padded = True
        self.fee_token, self.fee = USDC, POOL_FEE
        # Every request's type, the requests to send, and the padded hashes of what was sent.
        self.methods, self.asked, self.sent = [], [], []
        self._prompts, self._open_prompts = None, []

    def request(self, type, params=None):  # noqa: A002
        self.methods.append(type)
        self.asked += [{"type": type, "params": params}] * (type in SENDS)
        if "strk20" in type and not self.has_privacy:
            raise wallet_error("UNKNOWN_ERROR")
        if "strk20" in type and not self.starknet.is_registered(self.address):
            raise wallet_error("NOT_REGISTERED")
        if self.rejects and (type in SENDS or "strk20" in type):
            raise wallet_error("USER_REFUSED_OP")
        try:
            return getattr(self, f"_{type.removeprefix('wallet_').lower()}")(**params or {})
        except (KeyError, TypeError, ValueError):
            raise wallet_error("INVALID_REQUEST_PAYLOAD") from None
        except RevertError as error:
            raise wallet_error(CAUSES.get(str(error), "UNKNOWN_ERROR")) from None

    def send(self, opened):
        """Takes what `Caller.open` returned, and gives the hash as the wallet answers it."""
        return self.request(**opened["request"]["wallet"])["transaction_hash"]

    async def install(self, person, arrival="registered", name="Test wallet"):
        """It is "registered" by the Wallet Standard, "injected" into the window, or "both".
        `starknetChanged()` on the page announces a change of account or network."""
        binding = f"request{uuid4().hex}"
        traits = json.dumps({"arrival": arrival, "name": name, "binding": binding})
        await person.profile.expose_function(binding, self._from_page)
        source = SCRIPT.read_text().replace("traits = {}", f"traits = {traits}")
        await person.profile.add_init_script(source)
        person.profile.on("close", lambda _: [it.cancel() for it in self._open_prompts])
        return self

    def hold(self):
        """From now on each prompt on a page stays open until the test takes its future from this
        queue and gives it any result. The wallet then does as its attributes say."""
        self._prompts = asyncio.Queue()
        return self._prompts

    async def _from_page(self, call):
        if self._prompts and call["type"] in SENDS:
            self._open_prompts.append(decision := asyncio.get_running_loop().create_future())
            await self._prompts.put(decision)
            await asyncio.wait([decision])
            self.rejects |= decision.cancelled()
        try:
            return {"result": self.request(**call)}
        except WalletError as error:
            return {"error": error.args[0]}

    def _spelt(self, felt):
        return felt if self.padded else hex(int(felt, 16))

    def _answer(self, tx_hash):
        self.sent.append(tx_hash)
        if self.loses_hash:
            raise wallet_error("UNKNOWN_ERROR")
        return {"transaction_hash": self._spelt(tx_hash)}

    def _supportedwalletapi(self):
        return ["0.7.2", "0.9", *["0.10.3"] * self.has_privacy]

    def _getpermissions(self):
        return ["accounts"] * self.connected

    def _requestaccounts(self, silent_mode=False):
        self.connected |= not silent_mode
        return [self._spelt(self.address)] * self.connected

    def _requestchainid(self):
        return hex(short_string(self.network))

    def _switchstarknetchain(self, chainId):  # noqa: N803
        if strict_felt(chainId) != short_string("localnet"):
            raise wallet_error("CHAIN_ID_NOT_SUPPORTED")
        self.network = "localnet"
        return True

    def _strk20balances(self, tokens):
        held = {it: self.starknet.shielded(self.address, hex(strict_felt(it))) for it in tokens}
        return [{"token": token, "balance": hex(amount)} for token, amount in held.items()]

    def _addinvoketransaction(self, calls):
        parsed = [
            (strict_felt(it["contract_address"]), it["entry_point"], _felts(it["calldata"]))
            for it in calls
        ]
        return self._answer(self.starknet.send(self.address, parsed, force=self.forces))

    def _strk20invoketransaction(self, actions):
        parsed = [_action(**each) for each in actions]
        fee = {"token": int(self.fee_token, 16), "amount": self.fee, "recipient": int(RELAYER, 16)}
        parsed.insert(len(parsed) - (parsed[-1]["type"] == "invoke"), fee | {"type": "withdraw"})
        return self._answer(self.starknet.relay(self.address, parsed, force=self.forces))


def _felts(value):
    return [strict_felt(it) for it in value] if isinstance(value, list) else strict_felt(value)


def _action(type, **fields):  # noqa: A002
    if fields.keys() != FIELDS[type]:
        raise ValueError(fields)
    return {"type": type} | {name: _felts(value) for name, value in fields.items()}
