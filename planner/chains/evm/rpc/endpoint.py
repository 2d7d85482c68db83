"""One RPC URL of an EVM chain: its reverts, and what it has shown of its limits."""

import re
from typing import Any

import httpx

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.rpc.log_limit import LogLimit
from planner.chains.rpc.endpoint import Endpoint, Params
from planner.chains.rpc.refusals import RefusalError


class RevertedError(Exception):
    """The node answered, and the answer is that the call reverts. It is never retried."""

    def __init__(self, data: bytes) -> None:
        super().__init__("execution reverted")
        self.data = data


class EvmEndpoint(Endpoint):
    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        super().__init__(url, http)
        self.log_limit = LogLimit()
        self._simulates = True

    async def ask(self, shape: object, method: str, params: Params, seconds: float) -> Any:
        if method == "eth_simulateV1" and not self._simulates:
            raise RefusalError("unsupported", "does not offer it")
        return await super().ask(shape, method, params, seconds)

    def _translate(self, method: str, status: int, error: dict[str, object]) -> Exception:
        data = error.get("data")
        reverted = error.get("code") == 3 or "revert" in f"{error.get('message')} {data}".lower()
        if reverted and method in ("eth_call", "eth_estimateGas"):
            found = re.search(r"0x(?:[0-9a-fA-F]{2})*", str(data))
            return RevertedError(to_bytes(found[0]) if found else b"")
        refusal = super()._translate(method, status, error)
        # A gateway may say this of any method for a moment; only simulation has a stand-by.
        if method == "eth_simulateV1" and isinstance(refusal, RefusalError):
            self._simulates &= refusal.kind != "unsupported"
        return refusal
