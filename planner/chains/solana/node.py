"""A Solana node's read methods. All of them ask for what is final, which no reorg undoes."""

import asyncio
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planner.chains.rpc.endpoint import Endpoint
from planner.chains.rpc.failover import FailoverNode
from planner.chains.rpc.refusals import RefusalError
from planner.chains.solana.records import (
    AccountInfo,
    AtSlot,
    Blockhash,
    Epoch,
    KeyedAccount,
    Mined,
    PriorityFee,
    SignatureRow,
    Simulated,
)
from planner.context import Context
from planner.core.head import Head
from planner.http.cache import BriefCache
from planner.text import clean

READ_METHODS = frozenset(
    {
        "getEpochInfo",
        "getFirstAvailableBlock",
        "getGenesisHash",
        "getLatestBlockhash",
        "getMinimumBalanceForRentExemption",
        "getMultipleAccounts",
        "getProgramAccounts",
        "getRecentPrioritizationFees",
        "getSignaturesForAddress",
        "getTransaction",
        "simulateTransaction",
    }
)
FINAL = {"commitment": "finalized"}
BYTES = FINAL | {"encoding": "base64"}
CLOCK = "SysvarC1ock11111111111111111111111111111111"
CLOCK_TIME_OFFSET = 32
# One request takes 100 addresses, and two are for the head.
MOST_ACCOUNTS = 98
MOST_ROWS = 1_000
RENT_SECONDS = 10 * 60
PRICE_SECONDS = 60


@dataclass(frozen=True)
class Accounts:
    head: Head
    # None for an address that has no account.
    found: Mapping[str, AccountInfo | None]

    def __getitem__(self, address: str) -> AccountInfo | None:
        return self.found[address]


class SolanaNode(FailoverNode[Endpoint]):
    read_methods = READ_METHODS
    endpoint_class = Endpoint

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._rents = BriefCache(RENT_SECONDS)
        self.prices = BriefCache(PRICE_SECONDS)

    async def accounts(
        self, addresses: Sequence[str], owner: str = CLOCK, since: int = 0
    ) -> Accounts:
        """From a fresh slot, and none before `since`. The head has the balance of `owner`.

        Very many go in several requests, which may see later slots than the head's.
        """
        distinct = list(dict.fromkeys(addresses))
        starts = range(0, len(distinct) or 1, MOST_ACCOUNTS)
        parts = (self._accounts(distinct[at : at + MOST_ACCOUNTS], owner, since) for at in starts)
        read = await asyncio.gather(*parts)
        head = min((each.head for each in read), key=lambda each: each.number)
        return Accounts(head, {at: it for each in read for at, it in each.found.items()})

    async def program_accounts(
        self, program: str, filters: Sequence[Mapping[str, object]], since: int = 0
    ) -> list[KeyedAccount]:
        options = BYTES | {"filters": filters, "minContextSlot": since}
        found: list[KeyedAccount] = await self.request(
            list[KeyedAccount], "getProgramAccounts", program, options
        )
        return found

    async def rent(self, size: int) -> int:
        """The least balance of an account with so many bytes. The rate has changed, and will."""

        async def read() -> int:
            return int(await self.request(int, "getMinimumBalanceForRentExemption", size))

        return int(await self._rents.get(size, self.now(), read))

    async def blockhash(self, since: int) -> Blockhash:
        found: AtSlot[Blockhash] = await self.request(
            AtSlot[Blockhash], "getLatestBlockhash", FINAL | {"minContextSlot": since}
        )
        return found.value

    async def epoch(self) -> Epoch:
        found: Epoch = await self.request(Epoch, "getEpochInfo", FINAL)
        return found

    async def priority_fees(self, writable: Sequence[str]) -> list[int]:
        rows = await self.request(list[PriorityFee], "getRecentPrioritizationFees", writable)
        return [each.prioritization_fee for each in rows]

    async def simulate(self, transaction: bytes, since: int, watched: Sequence[str]) -> Simulated:
        """`watched` are the accounts whose state afterwards is wanted."""
        options = BYTES | {
            "sigVerify": False,
            "replaceRecentBlockhash": True,
            "minContextSlot": since,
            "accounts": {"encoding": "base64", "addresses": watched},
        }
        found: AtSlot[Simulated] = await self.request(
            AtSlot[Simulated], "simulateTransaction", b64encode(transaction).decode(), options
        )
        return found.value

    async def signatures(
        self, address: str, since: int = 0, limit: int = MOST_ROWS, before: str | None = None
    ) -> list[SignatureRow]:
        """Newest first, from a node that has reached `since`. Strangers' are among them."""
        options = FINAL | {"minContextSlot": since, "limit": limit}
        rows: list[SignatureRow] = await self.request(
            list[SignatureRow],
            "getSignaturesForAddress",
            address,
            options | ({"before": before} if before else {}),
        )
        return rows

    async def history(
        self, address: str, after: int, since: int, most_pages: int
    ) -> tuple[list[SignatureRow], bool]:
        """Its transactions in later slots than `after`, oldest first, and whether that is all.

        One URL gives every page, since only its own oldest block says what its silence is worth.
        """

        async def ask(endpoint: Endpoint) -> tuple[list[SignatureRow], bool]:
            rows: list[SignatureRow] = []
            for _ in range(most_pages):
                options = FINAL | {"minContextSlot": since, "limit": MOST_ROWS}
                params = (address, options | ({"before": rows[-1].signature} if rows else {}))
                page = await endpoint.ask(
                    list[SignatureRow], "getSignaturesForAddress", params, self._seconds
                )
                rows += [row for row in page if row.slot > after]
                if page and page[-1].slot <= after:
                    return rows[::-1], True
                if len(page) < MOST_ROWS:
                    oldest = await endpoint.ask(int, "getFirstAvailableBlock", (), self._seconds)
                    return rows[::-1], oldest <= after + 1
            return rows[::-1], False

        return await self._first_answer("getSignaturesForAddress", ask)

    async def transaction(self, signature: str, *, listed: bool = False) -> Mined | None:
        """With `listed` it is known to be on the chain, so a node that lacks it is behind."""
        options = FINAL | {"encoding": "json", "maxSupportedTransactionVersion": 1}
        ask, shape = (self.existing, Mined) if listed else (self.request, Mined | None)
        found: Mined | None = await ask(shape, "getTransaction", signature, options)
        return found if found and found.signature == signature else None

    async def _accounts(self, addresses: Sequence[str], owner: str, since: int) -> Accounts:
        async def ask(endpoint: Endpoint) -> Accounts:
            return await self._accounts_at(endpoint, addresses, owner, since)

        return await self._first_answer("getMultipleAccounts", ask)

    async def _accounts_at(
        self, endpoint: Endpoint, addresses: Sequence[str], owner: str, since: int
    ) -> Accounts:
        asked = [CLOCK, owner, *addresses]
        reply: AtSlot[list[AccountInfo | None]] = await endpoint.ask(
            AtSlot[list[AccountInfo | None]],
            "getMultipleAccounts",
            (asked, BYTES | {"minContextSlot": since}),
            self._seconds,
        )
        if len(reply.value) != len(asked) or (clock := reply.value[0]) is None:
            raise RefusalError("unusable", "sent no usable result")
        held = reply.value[1].lamports if reply.value[1] else 0
        slot, time = reply.context.slot, clock.u64(CLOCK_TIME_OFFSET)
        self._require_fresh(endpoint, Head(slot, time, held))
        return Accounts(
            Head(slot, time, held, self.now()), dict(zip(asked, reply.value, strict=True))
        )

    async def _head(self, endpoint: Endpoint) -> Head:
        return (await self._accounts_at(endpoint, (), CLOCK, 0)).head

    async def _check_chain(self, endpoint: Endpoint) -> None:
        served = await endpoint.ask(str, "getGenesisHash", (), self._seconds)
        if served != self.chain.genesis:
            raise RefusalError(
                "down", f"serves another network, whose genesis is {clean(served, 44)}"
            )


def solana_node(context: Context, chain_id: int) -> SolanaNode:
    node = context.rpc(chain_id)
    assert isinstance(node, SolanaNode)
    return node
