"""ERC-4337: the makers' SimpleAccount behind the real EntryPoint."""

import itertools

from eth_account import Account
from eth_account.messages import encode_defunct
from eth_utils import to_bytes

from sandbox.npm import hardhat_artifact
from tests.support.accounts.contracts import Contract, install
from tests.support.accounts.sending import BUNDLER, Call, send_from, sign_hash, succeed, unlocked

ENTRY_POINTS = {
    "0.6": "0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789",
    "0.7": "0x0000000071727De22E5E9d8BAf0edAc6f37da032",
    "0.8": "0x4337084D9E255Ff0702461CF8895CE9E3b5Ff108",
}
CALL_GAS = 2_000_000
VERIFICATION_GAS = 500_000
PRE_VERIFICATION_GAS = 50_000
FEE_PER_GAS = 10**9
SALT = 0


def bundle(chain, version, operations):
    """Sends `handleOps` from a bundler."""
    entry_point = _entry_point(chain, version)
    bundler = unlocked(chain, BUNDLER)
    data = entry_point.encode("handleOps", operations, bundler)
    return send_from(chain, bundler, entry_point.address, data)


class Bundled:
    """With `deployed=False` it has no code until its first operation brings it."""

    def __init__(self, chain, version="0.7", *, deployed=True):
        self.chain = chain
        self.version = version
        self._key = Account.create()
        self._nonce_keys = itertools.count()
        self._entry_point = _entry_point(chain, version)
        self._factory = install(
            chain, _artifact(version, "SimpleAccountFactory"), self._entry_point.address
        )
        address = self._factory.read("getAddress", self._key.address, SALT)
        self._account = Contract(chain, _artifact(version, "SimpleAccount"), address)
        self.address = self._account.address
        if deployed:
            chain.rpc("anvil_setBalance", self.address, hex(10**18))
            succeed(chain, bundle(chain, version, [self._signed(b"")]))
        chain.fund(self.address)

    def operation(self, calls, *, suffix=b""):
        """A signed operation. Each has a nonce key of its own, so any order of sending works."""
        return self._signed(self._call_data([Call.of(call) for call in calls]) + suffix)

    def operation_hash(self, operation):
        return "0x" + self._entry_point.read("getUserOpHash", operation).hex()

    def send(self, calls):
        return bundle(self.chain, self.version, [self.operation(calls)])

    def _call_data(self, calls):
        if len(calls) == 1:
            return self._account.encode("execute", *calls[0])
        if self.version == "0.8":
            return self._account.encode("executeBatch", calls)
        targets, values, data = zip(*calls, strict=True)
        if self.version == "0.7":
            return self._account.encode("executeBatch", targets, values, data)
        if any(values):
            raise ValueError("SimpleAccount 0.6 cannot send ETH in a batch.")
        return self._account.encode("executeBatch", targets, data)

    def _signed(self, call_data):
        nonce = self._entry_point.read("getNonce", self.address, next(self._nonce_keys))
        no_paymaster = b""
        fields = (self.address, nonce, self._init_code(), call_data, *self._gas(), no_paymaster)
        digest = self._entry_point.read("getUserOpHash", (*fields, b""))
        if self.version == "0.8":
            return (*fields, sign_hash(self._key, digest))
        return (*fields, bytes(self._key.sign_message(encode_defunct(digest)).signature))

    def _init_code(self):
        if self.chain.rpc("eth_getCode", self.address, "pending") != "0x":
            return b""
        create = self._factory.encode("createAccount", self._key.address, SALT)
        return to_bytes(hexstr=self._factory.address) + create

    def _gas(self):
        if self.version == "0.6":
            return CALL_GAS, VERIFICATION_GAS, PRE_VERIFICATION_GAS, FEE_PER_GAS, FEE_PER_GAS
        limits = VERIFICATION_GAS.to_bytes(16) + CALL_GAS.to_bytes(16)
        return limits, PRE_VERIFICATION_GAS, FEE_PER_GAS.to_bytes(16) * 2


def _entry_point(chain, version):
    return install(chain, _artifact(version, "EntryPoint"), at=ENTRY_POINTS[version])


def _artifact(version, name):
    return hardhat_artifact(f"@account-abstraction/contracts@{version}.0", f"artifacts/{name}.json")
