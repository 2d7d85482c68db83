"""The pool's contracts: what can be read of them, and what that has against a plan."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner.chains.starknet.felts import text_of
from planner.chains.starknet.node import STRK, StarknetNode
from planner.chains.starknet.records import Block, Event
from planner.chains.starknet.requests import Expected, expected
from planner.config.catalog import Chain
from planner.core.build import Fee
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.text import quoted

POOL, OUTBOUND = "strk20_pool", "strk20_outbound"
VERSION = "2.0"
# The outbound anonymizer has no owner and no upgrade, so its class says what it does.
OUTBOUND_CLASS = 0x16C16379538AFA9E29AC32721E7C1588262E06C2D19FB9215E21E2A8A6C57E1
# A proof reads a block that is at least so old.
PROOF_AGE = 10
# Of a Withdrawal's data. The words before it are for the pool's auditor.
AMOUNT_WORD = 3
NO_ANONYMITY = (
    "This does not make you anonymous. Each deposit and withdrawal is public, with its address, "
    "amount and time, and the pool's auditor can see who paid. Wetink's store, your chat and its "
    "provider see both ends."
)


@dataclass(frozen=True)
class Pool:
    chain: Chain
    address: str
    paused: bool
    version: str
    # In STRK, for each transaction.
    fee: int


def contract(chain: Chain, name: str) -> str:
    if name not in chain.contracts:
        message = f"The privacy pool is not set up for {chain.name}."
        raise WetinkError("venue_unavailable", message, f"Its `contracts` setting lacks {name}.")
    return chain.contracts[name]


async def read_pool(node: StarknetNode, at: Block) -> Pool:
    names = ("is_paused", "get_version", "get_fee_amount")
    paused, version, fee = await asyncio.gather(*(_view(node, at, name) for name in names))
    return Pool(node.chain, contract(node.chain, POOL), bool(paused), text_of(version), fee)


async def pool_warnings(node: StarknetNode, at: Block, owner: str) -> tuple[PlanWarning, ...]:
    pool, key = await asyncio.gather(read_pool(node, at), _view(node, at, "get_public_key", owner))
    found = list(obstacles(pool))
    if not key:
        message = (
            f"{owner} has not joined the privacy pool. That is done in the Starknet wallet itself, "
            "by switching its privacy features on."
        )
        found.append(warning("pool_not_joined", "halt", message))
    fee = (
        f"The pool's fee comes on top, out of your shielded balance. It is "
        f"{node.chain.native.show(pool.fee)} now, but your wallet chooses the token and the amount "
        "that it takes for that, and no plan can cap it. Check it in the wallet."
    )
    return *found, warning("pool_fee", "warn", fee), warning("not_anonymous", "info", NO_ANONYMITY)


def obstacles(pool: Pool) -> Iterator[PlanWarning]:
    if pool.paused:
        message = "The privacy pool is paused. Nothing can go in or out until it opens again."
        yield warning("pool_paused", "halt", message)
    if pool.version != VERSION:
        message = (
            f"The privacy pool is at version {quoted(pool.version)}, and Wetink knows {VERSION}."
        )
        yield warning("pool_changed", "halt", message)


async def outbound_obstacles(node: StarknetNode, at: Block) -> list[PlanWarning]:
    address = contract(node.chain, OUTBOUND)
    if await node.class_hash(address, at) == OUTBOUND_CLASS:
        return []
    message = f"{address} is not the outbound anonymizer that Wetink knows, and could keep money."
    return [warning("pool_changed", "halt", message)]


def withdrawal(chain: Chain, receiver: str | None, token: str, amount: int | None) -> Expected:
    data = [*[None] * AMOUNT_WORD, amount]
    return expected(contract(chain, POOL), "Withdrawal", [receiver, token], data)


def fees_in(chain: Chain, others: Sequence[Event]) -> tuple[Fee, ...]:
    """The wallet repays its relayer by one more withdrawal, which nothing marks as a fee."""
    tokens = {STRK: chain.native} | {it.address: it.as_token() for it in chain.tokens}
    label = "Also left the pool, probably as its fee"
    return tuple(
        Fee(name="pool_fee", label=label, token=token, amount=event.data[AMOUNT_WORD])
        for address, token in tokens.items()
        for event in filter(withdrawal(chain, None, address, None).matches, others)
    )


async def _view(node: StarknetNode, at: Block, name: str, *calldata: str) -> int:
    address = contract(node.chain, POOL)
    if not (words := await node.call(address, name, calldata, at)):
        message = f"{address} does not answer {name}, as the privacy pool does."
        raise WetinkError("read_failed", message, f"Check the chain's contracts.{POOL} setting.")
    return words[0]
