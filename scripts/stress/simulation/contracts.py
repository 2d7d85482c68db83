"""What a token, a `DatedVault` and a Safe do with a call, over a state that is one dictionary."""

from collections import Counter
from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function, address_topic, checksum, to_bytes, to_hex
from planner.chains.evm.abi.erc20 import (
    ALLOWANCE,
    APPROVAL_TOPIC,
    APPROVE,
    BALANCE_OF,
    TRANSFER_TOPIC,
)
from planner.chains.evm.accounts import safe
from planner.values import ZERO_ADDRESS

DEPOSIT = Function("deposit(uint256,uint256)")
REDEEM = Function("redeem(uint256,uint256)")

# Balances by (token, holder), allowances by (token, holder, spender), and nonces by (account,).
State = Counter[tuple[str, ...]]
Logs = list[dict[str, object]]


@dataclass(frozen=True)
class Contracts:
    token: str
    vaults: tuple[str, ...]
    safe: str

    def run(self, state: State, sender: str, to: str, data: str, time: int) -> Logs | None:
        """The call's logs. None is a revert, which leaves the state as it was."""
        raw = to_bytes(data)
        if to == self.safe:
            inner_to, _, inner, *_ = safe.EXEC.arguments(raw)
            logs = self.run(state, self.safe, inner_to, to_hex(inner), time)
            result = safe.FAILURE_TOPIC if logs is None else safe.SUCCESS_TOPIC
            return [*(logs or ()), _log(to, [result, "0x" + "5a" * 32], 0)]
        if to not in (self.token, *self.vaults):
            return []
        first, second = raw[4:36], int.from_bytes(raw[36:68])
        if raw[:4] == APPROVE.selector:
            spender = checksum(first[12:])
            state[to, sender, spender] = second
            return [_log(to, [APPROVAL_TOPIC, *map(address_topic, (sender, spender))], second)]
        amount, token = int.from_bytes(first), self.token
        if second and time > second:
            return None
        if raw[:4] == DEPOSIT.selector:
            if amount > min(state[token, sender], state[token, sender, to]):
                return None
            state[token, sender, to] -= amount
            moves = [(token, sender, to), (to, ZERO_ADDRESS, sender)]
        elif raw[:4] == REDEEM.selector and amount <= state[to, sender]:
            moves = [(to, sender, ZERO_ADDRESS), (token, to, sender)]
        else:
            return None
        for ledger, giver, taker in moves:
            state[ledger, giver] -= amount
            state[ledger, taker] += amount
        return [
            _log(ledger, [TRANSFER_TOPIC, *map(address_topic, parties)], amount)
            for ledger, *parties in moves
        ]

    def view(self, state: State, to: str, data: bytes) -> int:
        assert data[:4] in (BALANCE_OF.selector, ALLOWANCE.selector)
        return state[to, *(checksum(data[at + 12 : at + 32]) for at in range(4, len(data), 32))]


def _log(address: str, topics: list[str], amount: int) -> dict[str, object]:
    return {"address": address.lower(), "topics": topics, "data": f"0x{amount:064x}"}
