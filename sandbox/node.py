"""A synchronous client for one anvil. It holds no key: anvil's unlocked accounts do the sending."""

import time
from typing import Any

import httpx
from eth_utils.address import to_checksum_address

from sandbox.abi import calldata, decode_value, deploy_code

# Never a real chain's id, so a real wallet cannot send sandbox calldata to a real network.
CHAIN_NAMES = {31337: "Sandbox", 31338: "Sandbox 2"}
# Positions among anvil's unlocked accounts.
DEPLOYER_INDEX, OWNER_INDEX, STRANGER_INDEX = range(3)
PROVIDER_INDEX = 4
OPERATOR_INDEX, HOUSE_INDEX = range(5, 7)
ATTESTER_INDEX, FORWARDER_INDEX, FEE_RECIPIENT_INDEX = range(7, 10)

GAS_LIMIT = 10_000_000
TIMEOUT_SECONDS = 30


class RpcError(Exception):
    """The node refused a request. After a revert, `data` holds the revert's bytes in hex."""

    def __init__(self, message: str, code: int | None = None, data: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


def rpc(http: httpx.Client, url: str, method: str, *params: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    reply = http.post(url, json=request, timeout=TIMEOUT_SECONDS).raise_for_status().json()
    if error := reply.get("error"):
        raise RpcError(f"{method}: {error['message']}", error["code"], error.get("data"))
    return reply["result"]


class Node:
    def __init__(self, rpc_url: str, http: httpx.Client) -> None:
        self.rpc_url = rpc_url
        self._http = http
        self.chain_id = int(self.rpc("eth_chainId"), 16)
        accounts: list[str] = [to_checksum_address(each) for each in self.rpc("eth_accounts")]
        self.deployer = accounts[DEPLOYER_INDEX]
        self.owner = accounts[OWNER_INDEX]
        self.stranger = accounts[STRANGER_INDEX]
        # It deploys the exchange and its feeds, so that the deployer's addresses do not move.
        self.provider = accounts[PROVIDER_INDEX]
        self.attester = accounts[ATTESTER_INDEX]
        self.forwarder = accounts[FORWARDER_INDEX]
        self.fee_recipient = accounts[FEE_RECIPIENT_INDEX]

    def rpc(self, method: str, *params: Any) -> Any:
        return rpc(self._http, self.rpc_url, method, *params)

    def call(self, to: str, signature: str, *args: Any, returns: str = "uint256") -> Any:
        call = {"from": self.deployer, "to": to, "data": "0x" + calldata(signature, *args).hex()}
        return decode_value(returns, self.rpc("eth_call", call, "latest"))

    def send(
        self, to: str, signature: str, *args: Any, sender: str | None = None, value: int = 0
    ) -> str:
        """Send a transaction, wait until it is mined, and return its hash."""
        fields = {"from": sender or self.deployer, "to": to, "value": hex(value)}
        return str(self._transact(fields, calldata(signature, *args))["transactionHash"])

    def deploy(self, contract: str, *constructor_args: Any) -> str:
        return self.create(deploy_code(contract, *constructor_args), self.deployer)

    def create(self, code: bytes, sender: str) -> str:
        return to_checksum_address(self._transact({"from": sender}, code)["contractAddress"])

    def balance(self, token: str, holder: str) -> int:
        return int(self.call(token, "balanceOf(address)", holder))

    def _transact(self, fields: dict[str, str], data: bytes) -> dict[str, Any]:
        transaction = {**fields, "data": "0x" + data.hex(), "gas": hex(GAS_LIMIT)}
        # A receipt does not say why it reverted; a call does.
        self.rpc("eth_call", transaction, "pending")
        receipt = self._wait_for_receipt(self.rpc("eth_sendTransaction", transaction))
        if receipt["status"] != "0x1":
            raise RpcError(f"Transaction {receipt['transactionHash']} reverted.")
        return receipt

    def _wait_for_receipt(self, transaction_hash: str) -> dict[str, Any]:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            if receipt := self.rpc("eth_getTransactionReceipt", transaction_hash):
                return dict(receipt)
            time.sleep(0.002)
        raise TimeoutError(f"Transaction {transaction_hash} was not mined. Is automine off?")
