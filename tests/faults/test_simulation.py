"""A slice of the simulation, proof that it can fail, and its chain held against anvil."""

from collections import Counter

import pytest

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.abi.erc20 import ALLOWANCE, APPROVE, BALANCE_OF, TRANSFER_TOPIC
from planner.chains.evm.accounts import safe as safe_route
from planner.chains.evm.rpc.multicall import AGGREGATE3, BLOCK_NUMBER, BLOCK_TIME
from planner.chains.evm.verify import search
from planner.core.plan import Plan
from sandbox.chain import MULTICALL3
from scripts.stress.simulation.chain import AMPLE_GAS, STARVED_GAS, MemoryChain
from scripts.stress.simulation.contracts import DEPOSIT, REDEEM, Contracts
from scripts.stress.simulation.run import ROUTE_EVERY, simulate
from tests.support.accounts.safe import Safe
from tests.support.public_node import height
from tests.support.worlds import block_time

SLICES, HISTORIES = 3, 100


@pytest.mark.timeout(300)
@pytest.mark.parametrize("first", range(0, SLICES * HISTORIES, HISTORIES))
def test_no_history_breaks_a_promise(first):
    outcome = simulate(range(first, first + HISTORIES))
    assert outcome.broken == {}
    assert {"confirmed", "partial", "failed", "cancelled", "expired"} <= set(outcome.ends)
    assert {"releases", "envelope calls", "restarts", "reorged transactions"} <= set(outcome.tally)
    assert {"stuck", "lagging", "range too wide", "missing trie node"} <= set(+outcome.faults)
    assert {"prompts past a bridge", "calls on the wrong chain"} <= set(outcome.tally)


@pytest.fixture
def found_by_block(monkeypatch):
    """Gives every search the hint that only a wait's poll has. Lists what it finds by that."""
    chains, found = {}, []
    advance, run, examine_mined = MemoryChain.advance, search.Search.run, search.examine_mined

    def note_chain(chain, time):
        chains[chain.id] = chain
        advance(chain, time)

    def with_hint(self, plan, chain_id, _changed_by):
        mined = chains[chain_id].mined if chain_id in chains else []
        return run(self, plan, chain_id, mined[-1].block if mined else None)

    def note_found(context, plan, chain_id, tx, block):
        found.append(tx.hash)
        return examine_mined(context, plan, chain_id, tx, block)

    monkeypatch.setattr(MemoryChain, "advance", note_chain)
    monkeypatch.setattr(search.Search, "run", with_hint)
    monkeypatch.setattr(search, "examine_mined", note_found)
    return found


def test_no_history_breaks_a_promise_when_a_poll_names_the_block(found_by_block):
    # In the last, a reorg frees a nonce from before the plan, and the envelope's call takes it.
    assert simulate([*range(20), 1151]).broken == {}
    assert found_by_block


def test_no_history_on_solana_breaks_a_promise():
    outcome = simulate(range(-60, 0))
    assert outcome.broken == {}
    assert {"confirmed", "partial", "failed", "cancelled"} <= set(outcome.ends)
    happened = {"releases", "prompts after a lapse", "forged signatures", "edited by the wallet"}
    assert happened <= set(+outcome.tally)
    assert {"stuck", "lagging", "pruned", "index behind"} <= set(+outcome.faults)


def test_the_simulation_finds_a_wetink_that_trusts_an_expired_blockhash(monkeypatch):
    monkeypatch.setattr("planner.chains.solana.search._signed_as_asked", lambda *_: True)
    broken = {lines[0] for lines in simulate([-95, -65, -62]).broken.values()}
    assert "A request that could be mined was said to have lapsed." in broken


def test_histories_that_once_broke_a_promise():
    assert simulate([555, 799, 838, 2164, 2206, 2952, 3500, 9333]).broken == {}


def test_the_simulation_finds_a_wetink_that_does_not_look(monkeypatch):
    monkeypatch.setattr(Plan, "exposures", [])
    broken = {lines[0] for lines in simulate(range(30)).broken.values()}
    assert '"No money moved" was false.' in broken


def _as_quoted(_leg, settled):
    receipts = (it for each in settled for it in each.step.effects if it.kind == "receive")
    return next((it.expected for it in receipts), None)


@pytest.mark.parametrize(
    ("target", "stand_in", "promise"),
    [
        (
            "planner.lifecycle.legs._paid",
            _as_quoted,
            "A leg spends more than the one before it paid.",
        ),
        (
            "planner.policy.budget._is_new_money",
            lambda *_, **__: True,
            "The budget is not charged what was spent.",
        ),
        (
            "planner.products.routes.intents.RouteIntent.place_of",
            lambda *_: "your wallet on Memory",
            "The money is said to be where it never was.",
        ),
    ],
)
def test_the_simulation_finds_a_broken_route(monkeypatch, target, stand_in, promise):
    monkeypatch.setattr(target, stand_in)
    outcome = simulate(range(0, 4 * ROUTE_EVERY, ROUTE_EVERY))
    assert promise in {lines[0] for lines in outcome.broken.values()}


class Twins:
    """anvil and the in-memory chain, given the same transactions in the same blocks."""

    def __init__(self, chain):
        self.anvil, self.safe, self.token = chain, Safe(chain), chain.deploy("Token", "T", "T", 6)
        self.vault = chain.deploy("DatedVault", self.token)
        self.holders = [chain.owner, self.safe.address]
        for holder in self.holders:
            chain.send(self.token, "mint(address,uint256)", holder, 1_000)
        state = Counter({(self.token, holder): 1_000 for holder in self.holders})
        for key in (chain.owner, self.safe.executor):
            state[key,] = int(chain.rpc("eth_getTransactionCount", key, "latest"), 16)
        contracts = Contracts(self.token, (self.vault,), self.safe.address)
        self.memory = MemoryChain(contracts, height(chain), block_time(chain), state, 12)
        self.hashes = {}
        chain.rpc("evm_setAutomine", False)
        self.mine()

    def send(self, to, data, gas=AMPLE_GAS, nonce=None):
        tx = self.memory.send(self.anvil.owner, to, to_hex(data), gas, nonce)
        fields = {"from": tx.sender, "to": to, "data": tx.data, "gas": hex(gas)}
        fields |= {"nonce": hex(tx.nonce), "gasPrice": hex(10**10 if nonce is None else 10**11)}
        self.hashes[self.anvil.rpc("eth_sendTransaction", fields)] = tx.hash
        return tx

    def execute(self, to, data):
        tx_hash = self.safe.send([{"to": to, "data": to_hex(data)}], safe_tx_gas=200_000)
        sent = self.anvil.rpc("eth_getTransactionByHash", tx_hash)
        twin = (self.safe.executor, self.safe.address, sent["input"], int(sent["gas"], 16))
        self.hashes[tx_hash] = self.memory.send(*twin).hash

    def mine(self):
        time = self.memory.time_of(self.memory.head + 1)
        self.anvil.rpc("evm_mine", time)
        self.memory.advance(time)

    def assert_alike(self):
        def in_memory(method, *params):
            return self.memory.answer(method, list(params), self.memory.head)

        real = self._seen(self.anvil.rpc, self.hashes)
        for name, seen in self._seen(in_memory, self.hashes.values()).items():
            assert seen == real[name], name

    def _seen(self, rpc, hashes):
        owner, hashes = self.anvil.owner, list(hashes)
        blocks = [hex(number) for number in range(self.memory.first, self.memory.head + 1)]
        reads = [(MULTICALL3, True, each.encode()) for each in (BLOCK_NUMBER, BLOCK_TIME)]
        for holder in self.holders:
            reads += [(it, True, BALANCE_OF.encode(holder)) for it in (self.token, self.vault)]
            reads.append((self.token, True, ALLOWANCE.encode(holder, self.vault)))
        read = {"from": owner, "to": MULTICALL3, "data": to_hex(AGGREGATE3.encode(reads))}
        span = {"fromBlock": hex(self.memory.first + 1), "toBlock": blocks[-1]}
        queries = [
            {"address": self.token, "topics": [TRANSFER_TOPIC, f"0x{int(owner, 16):064x}", None]},
            safe_route.log_query(self.safe.address),
        ]
        dry = {"from": owner, "to": self.vault, "data": to_hex(DEPOSIT.encode(50, 0))}
        (run,) = rpc("eth_simulateV1", {"blockStateCalls": [{"calls": [dry]}]}, blocks[-1])
        txs = [rpc("eth_getTransactionByHash", each) for each in hashes]
        receipts = [rpc("eth_getTransactionReceipt", each) for each in hashes]
        return {
            "nonces": [rpc("eth_getTransactionCount", owner, it) for it in (*blocks, "pending")],
            "state": [rpc("eth_call", read, block) for block in blocks],
            "transactions": [tx and (tx["nonce"], tx["input"], tx["gas"]) for tx in txs],
            "receipts": [
                it and (it["status"], it["blockNumber"], _logs(it["logs"])) for it in receipts
            ],
            "blocks": [
                [
                    hashes.index(tx["hash"])
                    for tx in rpc("eth_getBlockByNumber", it, True)["transactions"]
                ]
                for it in blocks[1:]
            ],
            "logs": [_logs(rpc("eth_getLogs", query | span)) for query in queries],
            "simulation": [(call["status"], _logs(call["logs"], "data")) for call in run["calls"]],
            "beyond the head": rpc("eth_getBlockByNumber", hex(self.memory.head + 1), False),
        }


def _logs(logs, place="logIndex"):
    """Less a Safe's own hash of what it ran, which the in-memory one does not work out."""
    results = (safe_route.SUCCESS_TOPIC, safe_route.FAILURE_TOPIC)
    return [
        (
            log["address"],
            log["topics"][: 1 if log["topics"][0] in results else 3],
            to_bytes(log["data"]),
            log[place],
        )
        for log in logs
    ]


def test_the_in_memory_chain_answers_as_anvil_does(chain):
    twins = Twins(chain)
    token, vault, memory = twins.token, twins.vault, twins.memory
    soon, past = memory.began + 600, memory.began - 1

    def step(*sendings):
        for to, data, *rest in sendings:
            twins.send(to, data, *rest)
        twins.assert_alike()
        twins.mine()
        twins.assert_alike()

    step((vault, DEPOSIT.encode(10, 0)))
    step((token, APPROVE.encode(vault, 500)), (vault, DEPOSIT.encode(100, soon)))
    step((vault, DEPOSIT.encode(10, past)), (vault, DEPOSIT.encode(10, 0), STARVED_GAS))
    step((vault, REDEEM.encode(40, 0)), (vault, REDEEM.encode(999, soon)))

    slow = twins.send(vault, DEPOSIT.encode(20, soon))
    step((vault, DEPOSIT.encode(20, soon), AMPLE_GAS, slow.nonce))
    cancelled = twins.send(vault, DEPOSIT.encode(30, soon))
    step((chain.owner, b"", AMPLE_GAS, cancelled.nonce))

    for call in [(vault, DEPOSIT.encode(5, 0)), (token, APPROVE.encode(vault, 5))] * 2:
        twins.execute(*call)
        step()

    step((vault, DEPOSIT.encode(60, 0)))
    before = memory.answer("eth_getBlockByNumber", ["latest", False], memory.head)["hash"]
    chain.rpc("anvil_rollback", 1)
    chain.rpc("evm_mine", memory.time_of(memory.head))
    assert len(memory.reorg(1)) == 1
    assert memory.answer("eth_getBlockByNumber", ["latest", False], memory.head)["hash"] != before
    twins.assert_alike()
    assert Counter(tx.logs is None for tx in memory.mined) == {True: 4, False: 9}
