"""A real Safe: its makers' proxy, singleton and MultiSendCallOnly."""

import secrets
from dataclasses import dataclass

from eth_abi.packed import encode_packed
from eth_account import Account
from eth_utils import to_bytes, to_hex

from sandbox.abi import calldata
from sandbox.chain import MULTICALL3
from sandbox.npm import hardhat_artifact
from tests.support.accounts.contracts import Contract, address_for, install
from tests.support.accounts.sending import (
    EXECUTOR,
    MODULE,
    Call,
    send_from,
    sign_hash,
    succeed,
    unlocked,
)

# Each version's package, and what it calls a Safe.
RELEASES = {
    "1.3.0": ("@gnosis.pm/safe-contracts@1.3.0", "GnosisSafe"),
    "1.4.1": ("@safe-global/safe-contracts@1.4.1", "Safe"),
}
CALL, DELEGATECALL = 0, 1
NOBODY = "0x" + "00" * 20


@dataclass(frozen=True)
class Proposal:
    safe_tx_hash: str
    nonce: int
    arguments: tuple  # those of execTransaction, less the signatures


class Safe:
    """With `l2=True` it is the variant used beyond mainnet, which also logs what it executes."""

    def __init__(self, chain, version="1.4.1", owners=2, threshold=2, *, l2=False, twin_of=None):
        """`twin_of` is a Safe on another chain, whose address and owners this one takes."""
        self.chain = chain
        self._threshold = threshold
        self._keys = twin_of._keys if twin_of else _new_keys(owners)
        self.executor = unlocked(chain, EXECUTOR)
        self.module = unlocked(chain, MODULE)

        package, name = RELEASES[version]
        singleton = _artifact(package, f"{name}L2" if l2 else name)
        proxy = install(
            chain,
            _artifact(package, f"proxies/{name}Proxy"),
            install(chain, singleton).address,
            at=twin_of.address if twin_of else address_for(secrets.token_bytes()),
        )
        self.address = proxy.address
        self._safe = Contract(chain, singleton, self.address)
        self.multi_send = install(chain, _artifact(package, "libraries/MultiSendCallOnly"))

        signers = [key.address for key in self._keys]
        setup = self._safe.encode(
            "setup", signers, threshold, NOBODY, b"", NOBODY, NOBODY, 0, NOBODY
        )
        succeed(chain, send_from(chain, chain.deployer, self.address, setup))
        enable = to_hex(self._safe.encode("enableModule", self.module))
        succeed(chain, self.send([{"to": self.address, "data": enable}]))
        chain.fund(self.address)

    def propose(self, calls, *, safe_tx_gas=0, nonce=None):
        """Takes the Safe's next nonce unless given one, so two waiting proposals are rivals."""
        nonce = self._safe.read("nonce") if nonce is None else nonce
        no_refund = (0, 0, NOBODY, NOBODY)
        arguments = (*self._as_one(calls), safe_tx_gas, *no_refund)
        digest = self._safe.read("getTransactionHash", *arguments, nonce)
        return Proposal(to_hex(digest), nonce, arguments)

    def execute(self, proposal, *, signed=True, via_relay=False, relay_allows_failure=False):
        sender = self.executor if signed else self.chain.stranger
        keys = self._keys[: self._threshold] if signed else _new_keys(self._threshold)
        digest = to_bytes(hexstr=proposal.safe_tx_hash)
        signatures = b"".join(sign_hash(key, digest) for key in keys)
        data = self._safe.encode("execTransaction", *proposal.arguments, signatures)
        if not via_relay:
            return send_from(self.chain, sender, self.address, data)
        relayed = [(self.address, relay_allows_failure, data)]
        data = calldata("aggregate3((address,bool,bytes)[])", relayed)
        return send_from(self.chain, sender, MULTICALL3, data)

    def send(self, calls, safe_tx_gas=0):
        return self.execute(self.propose(calls, safe_tx_gas=safe_tx_gas))

    def send_from_module(self, calls):
        data = self._safe.encode("execTransactionFromModule", *self._as_one(calls))
        return send_from(self.chain, self.module, self.address, data)

    def _as_one(self, calls):
        """The target, value, data and operation that carry out all these calls."""
        calls = [Call.of(call) for call in calls]
        if len(calls) == 1:
            return (*calls[0], CALL)
        layout = ["uint8", "address", "uint256", "uint256", "bytes"]
        packed = b"".join(
            encode_packed(layout, [CALL, to, value, len(data), data]) for to, value, data in calls
        )
        return self.multi_send.address, 0, self.multi_send.encode("multiSend", packed), DELEGATECALL


def _new_keys(count):
    """In the order in which a Safe wants their signatures."""
    return sorted((Account.create() for _ in range(count)), key=lambda key: key.address.lower())


def _artifact(package, source):
    name = source.rpartition("/")[2]
    return hardhat_artifact(package, f"build/artifacts/contracts/{source}.sol/{name}.json")
