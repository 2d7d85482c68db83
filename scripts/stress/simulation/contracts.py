"""What a token, a `DatedVault`, a bridge and a Safe do with a call, over one dictionary."""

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
BURN = Function("burn(uint256)")
# From the hash of the burn, which can be minted once.
MINT = Function("mint(bytes32,address,uint256)")
MINTED_TOPIC = "0x" + "b1" * 32

# Balances by (token, holder), allowances by (token, holder, spender), and nonces by (account,).
State = Counter[tuple[str, ...]]
Logs = list[dict[str, object]]


@dataclass(frozen=True)
class Contracts:
    token: str
    vaults: tuple[str, ...]
    safe: str
    bridge: str | None = None
    # The most that a redemption pays under its quote. How much depends on its block.
    slip: int = 0

    def run(self, state: State, sender: str, to: str, data: str, time: int) -> Logs | None:
        """The call's logs. None is a revert, which leaves the state as it was."""
        raw = to_bytes(data)
        if to == self.safe:
            inner_to, _, inner, *_ = safe.EXEC.arguments(raw)
            logs = self.run(state, self.safe, inner_to, to_hex(inner), time)
            result = safe.FAILURE_TOPIC if logs is None else safe.SUCCESS_TOPIC
            return [*(logs or ()), _log(to, [result, "0x" + "5a" * 32], 0)]
        if to == self.bridge:
            return self._cross(state, sender, to, raw)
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
            moves = [(token, sender, to, amount), (to, ZERO_ADDRESS, sender, amount)]
        elif raw[:4] == REDEEM.selector and amount <= state[to, sender]:
            paid = amount - time * 7_919 % (self.slip + 1)
            moves = [(to, sender, ZERO_ADDRESS, amount), (token, to, sender, paid)]
        else:
            return None
        return [_move(state, *each) for each in moves]

    def _cross(self, state: State, sender: str, bridge: str, raw: bytes) -> Logs | None:
        token = self.token
        if raw[:4] == BURN.selector:
            (amount,) = BURN.arguments(raw)
            if amount > min(state[token, sender], state[token, sender, bridge]):
                return None
            state[token, sender, bridge] -= amount
            return [_move(state, token, sender, bridge, amount)]
        burn, receiver, amount = MINT.arguments(raw)
        if state[bridge, to_hex(burn)]:
            return None
        state[bridge, to_hex(burn)] = 1
        minted = _move(state, token, ZERO_ADDRESS, checksum(receiver), amount)
        return [_log(bridge, [MINTED_TOPIC, to_hex(burn)], amount), minted]

    def view(self, state: State, to: str, data: bytes) -> int:
        assert data[:4] in (BALANCE_OF.selector, ALLOWANCE.selector)
        return state[to, *(checksum(data[at + 12 : at + 32]) for at in range(4, len(data), 32))]


def _move(state: State, ledger: str, giver: str, taker: str, amount: int) -> dict[str, object]:
    state[ledger, giver] -= amount
    state[ledger, taker] += amount
    return _log(ledger, [TRANSFER_TOPIC, *map(address_topic, (giver, taker))], amount)


def _log(address: str, topics: list[str], amount: int) -> dict[str, object]:
    return {"address": address.lower(), "topics": topics, "data": f"0x{amount:064x}"}
