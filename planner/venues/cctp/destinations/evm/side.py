"""An EVM chain as the destination."""

from collections.abc import AsyncIterator, Sequence

from planner.chains.evm.abi.codec import address_topic, checksum, to_hex
from planner.chains.evm.abi.erc20 import IS_BLACKLISTED, MINTER_ALLOWANCE
from planner.chains.evm.rpc.multicall import BLOCK_NUMBER, Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.chains.evm.verify.log_scan import overlap, scan
from planner.core.effects import observe, receiving
from planner.core.settlement import Settlement
from planner.core.step import Effect, LogFilter, Step
from planner.core.warnings import PlanWarning, warning
from planner.products.cash_out.intents import CashOutIntent
from planner.values import ZERO_ADDRESS, Call
from planner.venues.cctp import abi
from planner.venues.cctp.contracts import end_reads, minter_read, obstacles, pause_reads
from planner.venues.cctp.destination import Destination, Mint, Progress, Recipient, Sought, Standing
from planner.venues.cctp.destinations.evm import proof
from planner.venues.cctp.destinations.evm.recipients import recipient_warnings
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import Message, as_word

SEARCH_AGAIN_SECONDS = 5 * 60
# An attestation this close to its end could expire in the wallet.
EXPIRY_MARGIN_BLOCKS = 5


class Side(Destination):
    _node: Node
    word = staticmethod(as_word)

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._speculative = SpeculativeReads()

    async def read(self, source: End, receiver: str) -> Mint:
        end = self.end
        usdc = end.usdc.address
        blocked = Read(usdc, IS_BLACKLISTED, (receiver,))

        def minter_reads(minter: str) -> list[Read]:
            burned = (source.cctp.domain, as_word(source.usdc.address))
            return [Read(minter, abi.LOCAL_TOKEN, burned), Read(usdc, MINTER_ALLOWANCE, (minter,))]

        def ask(look: ReadSet) -> None:
            look.want(blocked, *end_reads(end, source))
            if minter := look(minter_read(end)):
                look.want(*minter_reads(minter), *pause_reads(end, minter))

        _, readings = await self._speculative.read(self._node, ZERO_ADDRESS, ask)
        minter, name = readings[minter_read(end)], end.chain.name
        minted, limit = (readings[read] for read in minter_reads(minter))
        found = list(obstacles(end, source, readings))
        if minted != usdc:
            found.append(end.unpaired(source))
        if readings[blocked]:
            message = f"USDC on {name} has blocklisted {receiver}, so nothing can be minted to it."
            found.append(warning("blocklisted", "halt", message))
        recipient = Recipient(as_word(receiver), abi.FORWARD_HOOK if self.forwarded else b"")
        return Mint(readings.head.number, recipient, limit, tuple(found), minter)

    async def advice(self, source: Node, intent: CashOutIntent) -> Sequence[PlanWarning]:
        return await recipient_warnings(source, self._node, intent)

    def read_back(self, recipient: Recipient) -> tuple[str | None, str]:
        address = checksum(recipient.word[12:])
        return address, address

    def receipt(self, receiver: str, expected: int, least: int, note: str) -> Effect:
        end = self.end
        topics = (abi.MINT_AND_WITHDRAW, address_topic(receiver), address_topic(end.usdc.address))
        witness = LogFilter(emitter=end.messenger, topics=topics)
        return receiving(
            end.usdc, receiver, expected, least, witness=witness, chain_id=end.chain.id, note=note
        )

    def arrival(self, mint: Mint, receiver: str, amount: int) -> tuple[str, Call]:
        assert mint.minter is not None
        data = to_hex(abi.TOKEN_MINT.encode(receiver, amount))
        return mint.minter, Call(to=self.end.usdc.address, data=data)

    async def standing(self, message: Message) -> Standing:
        used = Read(self.end.transmitter, abi.USED_NONCES, (message.nonce,))
        # The height that the contract sees, which on Arbitrum is Ethereum's.
        height = Read(self.end.chain.multicall, BLOCK_NUMBER)
        readings = await read_all(self._node, [used, height])
        expired = message.expires_by(readings[height] + EXPIRY_MARGIN_BLOCKS)
        return Standing(readings.head.number, bool(readings[used]), expired)

    async def find(self, sought: Sought, progress: Progress) -> Settlement | None:
        async for tx_hash in self._candidates(sought, progress):
            if arrival := await self._minted_in(tx_hash, sought):
                return arrival
        return None

    def by_hand(self, step: Step, message: Message, attestation: bytes) -> Step:
        (paid,) = step.effects
        data = to_hex(abi.MINT.encode(message.data, attestation))
        words = f"Mint {paid.token.show(paid.expected)} to {paid.party}, on Circle's attestation."
        call = Call(to=self.end.transmitter, data=data)
        return step.model_copy(update={"call": call, "decoded": (words,)})

    async def _candidates(self, sought: Sought, progress: Progress) -> AsyncIterator[str]:
        for tx_hash in sought.hints:
            yield tx_hash
        node, head, query = self._node, sought.head, proof.received_query(self.end, sought.message)
        # A node that is behind answers with no logs, so a search that missed starts over.
        if progress.missed_at and sought.now >= progress.missed_at + SEARCH_AGAIN_SECONDS:
            progress.searched_block = progress.missed_at = None
        resumed = min(progress.searched_block or 0, head) - overlap(node)
        first = max(sought.after_block, resumed) + 1
        async for last, logs in scan(node, [query], first, head):
            for log in logs:
                yield log.transaction_hash or ""
            # A log whose receipt the node does not have yet must be found again.
            if logs:
                return
            progress.searched_block = last
        if progress.searched_block == head:
            progress.missed_at = progress.missed_at or sought.now

    async def _minted_in(self, tx_hash: str, sought: Sought) -> Settlement | None:
        node, receipt = self._node, await self._node.receipt(tx_hash)
        # An earlier burn of the same amount has the same message, but for its nonce.
        if receipt is None or not receipt.status or receipt.block_number <= sought.after_block:
            return None
        found = proof.minted(receipt.logs, sought.message, self.end)
        if found is None or not await node.is_canonical(receipt):
            return None
        return self._settlement(
            self.by_hand(sought.step, sought.message, b""),
            observe(sought.step.effects, [found.log]),
            found.fee,
            hash=tx_hash,
            log_index=found.log.log_index,
            block_number=receipt.block_number,
            block_hash=receipt.block_hash,
        )
