"""A chain in memory that answers JSON-RPC. Only blocks with transactions are kept."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import Any

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex
from planner.chains.evm.rpc.multicall import AGGREGATE3, BLOCK_NUMBER, BLOCK_TIME, NATIVE_BALANCE
from scripts.stress.simulation.contracts import Contracts, Logs, State

CHAIN_ID, FAR_CHAIN_ID = 31337, 31338
FINAL_DEPTH = 64
AMPLE_GAS = 1_000_000
# Enough to be mined, and too little for any call of a contract.
STARVED_GAS = 25_000

Json = dict[str, Any]


class RpcError(Exception):
    def __init__(self, code: int, message: str, status: int = 200) -> None:
        self.code, self.message, self.status = code, message, status


@dataclass(eq=False)
class Tx:
    hash: str
    sender: str
    nonce: int
    to: str
    data: str
    gas: int
    # Both are None while it is not mined. Logs of None in a block are a revert.
    block: int | None = None
    logs: Logs | None = None


@dataclass
class MemoryChain:
    contracts: Contracts
    # The first block, its time and its state.
    first: int
    began: int
    genesis: State
    block_seconds: int
    id: int = CHAIN_ID
    head: int = field(init=False)
    pool: list[Tx] = field(default_factory=list)
    mined: list[Tx] = field(default_factory=list)
    # While it is congested, nothing leaves the pool.
    congested: bool = False
    # The state after each of `mined`, and the first height of each reorg.
    _states: list[State] = field(default_factory=list)
    _forks: list[int] = field(default_factory=list)
    _sent: int = 0

    def __post_init__(self) -> None:
        self.head = self.first

    def time_of(self, number: int) -> int:
        return self.began + (number - self.first) * self.block_seconds

    def advance(self, time: float) -> None:
        head = self.first + int(time - self.began) // self.block_seconds
        if head > self.head and not self.congested:
            self._mine(self.head + 1)
        self.head = max(self.head, head)

    def send(
        self, sender: str, to: str, data: str, gas: int = AMPLE_GAS, nonce: int | None = None
    ) -> Tx:
        """With a nonce, it replaces whatever in the pool has the same."""
        self._sent += 1
        nonce = self.pending_nonce(sender) if nonce is None else nonce
        self.pool = [each for each in self.pool if (each.sender, each.nonce) != (sender, nonce)]
        self.pool.append(Tx(_hash("tx", self.id, self._sent), sender, nonce, to, data, gas))
        return self.pool[-1]

    def reorg(self, depth: int) -> list[Tx]:
        """Empty blocks take the place of the last ones. Returns the transactions that they held."""
        fork, lost = max(self.first + 1, self.head - depth + 1), []
        while self.mined and self.mined[-1].block >= fork:
            lost.insert(0, self.mined.pop())
            self._states.pop()
            lost[0].block = lost[0].logs = None
        self._forks.append(fork)
        return lost

    def state_at(self, number: int) -> State:
        count = bisect_right(self.mined, number, key=lambda tx: tx.block)
        return self._states[count - 1] if count else self.genesis

    def pending_nonce(self, sender: str) -> int:
        nonce = self.state_at(self.head)[sender,]
        while any((each.sender, each.nonce) == (sender, nonce) for each in self.pool):
            nonce += 1
        return nonce

    def answer(self, method: str, params: list[Any], head: int) -> object:
        """As a backend whose newest block is `head`. Like some, it cuts logs short in silence."""
        match method:
            case "eth_chainId":
                return hex(self.id)
            case "eth_gasPrice" | "eth_estimateGas":
                return hex(100_000)
            case "eth_getBlockByNumber":
                number = self.height_of(params[0], head)
                return self._block(number, full=params[1]) if number <= head else None
            case "eth_getLogs":
                return self._logs(params[0], head)
            case "eth_getTransactionByHash" | "eth_getTransactionReceipt":
                tx = next((it for it in (*self.mined, *self.pool) if it.hash == params[0]), None)
                if method == "eth_getTransactionByHash":
                    return tx and _transaction(tx)
                return self._receipt(tx) if tx and tx.block and tx.block <= head else None
            case "eth_getTransactionCount" if params[1] == "pending":
                return hex(self.pending_nonce(params[0]))
        if (number := self.height_of(params[1], head)) > head:
            raise RpcError(-32000, "header not found")
        return self._read(method, params[0], number)

    def height_of(self, tag: str, head: int) -> int:
        named = {"latest": head, "pending": head, "finalized": max(0, head - FINAL_DEPTH)}
        return named[tag] if tag in named else int(tag, 16)

    def _mine(self, number: int) -> None:
        for tx in sorted(self.pool, key=lambda each: each.nonce):
            state = self.state_at(number).copy()
            if tx.nonce > state[tx.sender,]:
                continue
            self.pool.remove(tx)
            if tx.nonce == state[tx.sender,]:
                state[tx.sender,] += 1
                time, starved = self.time_of(number), tx.gas <= STARVED_GAS
                logs = (
                    None if starved else self.contracts.run(state, tx.sender, tx.to, tx.data, time)
                )
                tx.block, tx.logs = number, logs
                self.mined.append(tx)
                self._states.append(state)

    def _read(self, method: str, asked: Any, number: int) -> object:
        state, safe = self.state_at(number), self.contracts.safe
        if method == "eth_getTransactionCount":
            return hex(state[asked,])
        if method == "eth_getCode":
            return "0x6080" if asked == safe else "0x"
        if method == "eth_simulateV1":
            state, calls = state.copy(), asked["blockStateCalls"][0]["calls"]
            time = self.time_of(number)
            runs = [self.contracts.run(state, c["from"], c["to"], c["data"], time) for c in calls]
            results = [
                {"status": hex(logs is not None), "gasUsed": "0x1", "logs": logs or []}
                for logs in runs
            ]
            return [{"calls": results}]
        if asked["to"] == safe:
            return f"0x{2:064x}"
        if not asked["data"].startswith(to_hex(AGGREGATE3.selector)):
            call = (asked["from"], asked["to"], asked["data"], self.time_of(number))
            if self.contracts.run(state.copy(), *call) is None:
                raise RpcError(3, "execution reverted")
            return "0x"
        fixed = {
            BLOCK_NUMBER.selector: number,
            BLOCK_TIME.selector: self.time_of(number),
            NATIVE_BALANCE.selector: 10**18,
        }
        values = [
            fixed[data[:4]] if data[:4] in fixed else self.contracts.view(state, to, data)
            for to, data in _aggregated(asked["data"])
        ]
        # Each result is four words: success, the offset and length of its bytes, and the value.
        offsets = [32 * len(values) + 128 * at for at in range(len(values))]
        words = [32, len(values), *offsets, *(word for it in values for word in (1, 64, 32, it))]
        return to_hex(b"".join(word.to_bytes(32) for word in words))

    def _block_hash(self, number: int) -> str:
        forks = [at for at, fork in enumerate(self._forks) if fork <= number]
        return _hash("block", self.id, number, forks)

    def _block(self, number: int, *, full: bool) -> Json:
        held = [_transaction(tx) if full else tx.hash for tx in self.mined if tx.block == number]
        return {
            "number": hex(number),
            "hash": self._block_hash(number),
            "timestamp": hex(self.time_of(number)),
            "transactions": held,
        }

    def _receipt(self, tx: Tx) -> Json:
        where = {"blockNumber": hex(tx.block), "blockHash": self._block_hash(tx.block)}
        earlier = self.mined[: self.mined.index(tx)]
        first = sum(len(each.logs or ()) for each in earlier if each.block == tx.block)
        logs = [
            log | where | {"transactionHash": tx.hash, "logIndex": hex(at)}
            for at, log in enumerate(tx.logs or (), first)
        ]
        cost = {"gasUsed": hex(min(tx.gas, 60_000)), "effectiveGasPrice": "0x1"}
        return where | cost | {"status": hex(tx.logs is not None), "logs": logs}

    def _logs(self, query: Json, head: int) -> Logs:
        first, last = int(query["fromBlock"], 16), min(head, int(query["toBlock"], 16))
        return [
            log
            for tx in self.mined
            if first <= tx.block <= last
            for log in self._receipt(tx)["logs"]
            if _is_among(log["address"], query["address"])
            and len(log["topics"]) >= len(query["topics"])
            and all(map(_is_among, log["topics"], query["topics"]))
        ]


def _is_among(value: str, wanted: str | list[str] | None) -> bool:
    choices = [wanted] if isinstance(wanted, str) else wanted
    return choices is None or value in map(str.lower, choices)


def _transaction(tx: Tx) -> Json:
    numbers = {"nonce": hex(tx.nonce), "gas": hex(tx.gas), "value": "0x0"}
    return numbers | {"hash": tx.hash, "from": tx.sender, "to": tx.to, "input": tx.data}


@lru_cache(maxsize=256)
def _aggregated(data: str) -> list[tuple[str, bytes]]:
    (calls,) = AGGREGATE3.arguments(to_bytes(data))
    return [(checksum(to), inner) for to, _, inner in calls]


def _hash(*parts: object) -> str:
    return "0x" + sha256(repr(parts).encode()).hexdigest()
