"""The storm's kinds of wallet. Each gets calls on chain in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sandbox.chain import LocalChain
from scripts.stress.page import Json
from tests.support.accounts.bundled import Bundled
from tests.support.accounts.delegated import Delegated
from tests.support.accounts.safe import Safe
from tests.support.caller import send

STARVED_GAS = 45_000
Send = Callable[[LocalChain, Sequence[Json]], str]


@dataclass(frozen=True)
class Wallet:
    name: str
    address: str
    send: Send
    # Gets the calls mined so that they fail, if it has a way to.
    fail: Send | None = None
    batches: bool = True


def open_wallet(name: str, chain: LocalChain) -> Wallet:
    """A key works on every chain, and a smart account on this one alone."""
    match name:
        case "Safe":
            # With any `safeTxGas`, a Safe's transaction succeeds although its calls fail.
            safe, reverting = Safe(chain), {"to": chain.addresses.usdc, "data": "0xffffffff"}
            return Wallet(
                name,
                safe.address,
                lambda _, calls: safe.send(calls),
                lambda _, calls: safe.send([*calls, reverting], safe_tx_gas=1),
            )
        case "EIP-7702":
            delegated = Delegated(chain)
            return Wallet(name, delegated.address, lambda _, calls: delegated.redeem(calls))
        case "ERC-4337":
            bundled = Bundled(chain)
            return Wallet(name, bundled.address, lambda _, calls: bundled.send(calls))
    return Wallet(
        name,
        {"Key 1": chain.owner, "Key 2": chain.stranger}[name],
        lambda on, calls: send(on, *calls),
        lambda on, calls: send(on, *calls, gas=hex(STARVED_GAS)),
        batches=False,
    )
