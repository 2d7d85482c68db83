"""Requests as a Starknet wallet takes them. A number may be an integer, or hex of any length."""

from collections.abc import Sequence
from typing import Any, Literal

from planner.chains.starknet.felts import wire
from planner.values import Frozen

Fields = dict[str, Any]


class WalletRequest(Frozen):
    type: Literal["wallet_addInvokeTransaction", "wallet_strk20InvokeTransaction"]
    params: Fields

    @property
    def is_private(self) -> bool:
        """The wallet proves it, and a relayer sends it."""
        return self.type == "wallet_strk20InvokeTransaction"

    @property
    def entries(self) -> list[Fields]:
        found: list[Fields] = self.params["actions" if self.is_private else "calls"]
        return found


def public_request(*calls: Fields) -> WalletRequest:
    return WalletRequest(type="wallet_addInvokeTransaction", params={"calls": list(calls)})


def contract_call(contract: str, entry_point: str, calldata: Sequence[int | str]) -> Fields:
    words = [wire(each) for each in calldata]
    return {"contract_address": wire(contract), "entry_point": entry_point, "calldata": words}


def private_request(*actions: Fields) -> WalletRequest:
    return WalletRequest(type="wallet_strk20InvokeTransaction", params={"actions": list(actions)})


def deposit(token: str, amount: int) -> Fields:
    return {"type": "deposit", "token": wire(token), "amount": wire(amount)}


def withdraw(token: str, amount: int, recipient: str) -> Fields:
    return deposit(token, amount) | {"type": "withdraw", "recipient": wire(recipient)}


def invoke(contract: str, calldata: Sequence[int | str]) -> Fields:
    words = [wire(each) for each in calldata]
    return {"type": "invoke", "contract": wire(contract), "calldata": words}
