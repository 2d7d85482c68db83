"""Following a burn to its mint. Circle names the nonce; only the destination's logs prove it."""

import re
from collections.abc import AsyncIterator, Sequence

from pydantic import BaseModel

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.rpc.multicall import BLOCK_NUMBER, Read, read_all
from planner.chains.evm.rpc.speculative_reads import SpeculativeReads
from planner.chains.evm.verify.log_scan import overlap, scan
from planner.core.build import Fee
from planner.core.effects import observe
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.interfaces.venues import PendingRelay, RelayUpdate
from planner.text import duration
from planner.venues.cctp import abi, proof
from planner.venues.cctp.build import mint_step
from planner.venues.cctp.iris import Iris, Reply
from planner.venues.cctp.message import Message
from planner.venues.cctp.route import End, read_mint

# Forwards have been seen to take up to four minutes after the attestation.
STALL_SECONDS = 10 * 60
REATTEST_SECONDS = 60
SEARCH_AGAIN_SECONDS = 5 * 60
# An attestation this close to its end could expire in the wallet.
EXPIRY_MARGIN_BLOCKS = 5
HEX = re.compile(r"0x(?:[0-9a-fA-F]{2})+")
HASH = re.compile(r"0x[0-9a-fA-F]{64}")


class Notes(BaseModel):
    emitted: str
    place: int
    burned_at: int
    # The latest reply that fitted the burn. It is kept for when the service is down.
    message: str | None = None
    attestation: str | None = None
    forward_failed: bool = False
    forward_hash: str | None = None
    delayed: bool = False
    reattested_at: int = 0
    searched_block: int | None = None
    # When a search last reached the newest block without finding a mint that must be there.
    missed_at: int | None = None


class Tracker:
    """One look at one burn."""

    def __init__(self, iris: Iris, source: End, destination: End, relay: PendingRelay) -> None:
        self._iris, self._relay = iris, relay
        self._source, self._destination = source, destination
        self._there = destination.chain.name
        assert relay.sender.hash is not None
        assert relay.sender.step.handoff is not None
        self._burn_hash, self._leg = relay.sender.hash, relay.sender.step.leg + 1
        self._after_block = relay.sender.step.handoff.after_block

    async def look(self) -> RelayUpdate:
        known = self._relay.known
        notes = Notes.model_validate(known.notes) if known else await self._read_burn()
        trouble = await self._ask_iris(notes)
        if notes.message is None:
            slow = " It was not taken as Fast, so it goes as Standard." if notes.delayed else ""
            return self._news(notes, f"Waiting for Circle to confirm it.{slow}", trouble)
        message = Message(to_bytes(notes.message))
        try:
            return await self._look_there(notes, message, trouble)
        except WetinkError as error:
            # The attestation is kept all the same: Circle's service may be the next to go down.
            if known and known.by_hand:
                return self._news(notes, known.note, error.message, by_hand=message)
            note = f"Circle has confirmed it. Wetink cannot see {self._there} just now."
            return self._news(notes, note, error.message)

    async def _look_there(self, notes: Notes, message: Message, trouble: str | None) -> RelayUpdate:
        end = self._destination
        used = Read(end.transmitter, abi.USED_NONCES, (message.nonce,))
        # The height that the contract sees, which on Arbitrum is Ethereum's.
        height = Read(end.chain.multicall, BLOCK_NUMBER)
        readings = await read_all(end.node, [used, height])
        if readings[used]:
            if arrival := await self._find_mint(notes, message, readings.head.number):
                return self._news(notes, f"It has arrived on {self._there}.", arrival=arrival)
            note = (
                f"Circle says that it has arrived on {self._there}, but Wetink has not found it "
                "there, so it does not count yet. If the explorer shows it arriving, give that "
                "transaction's hash to your agent."
            )
            return self._news(notes, note, trouble)

        if 0 < message.expiration_block <= readings[height] + EXPIRY_MARGIN_BLOCKS:
            trouble = await self._reattest(notes, message) or trouble
            note = "Circle's confirmation expired unused. The money is safe: another is asked for."
            return self._news(notes, note, trouble)
        if notes.forward_failed or self._is_overdue(notes, message):
            if obstacle := await self._obstacle(message):
                note = f"{obstacle} The money is safe, and waits until that changes."
                return self._news(notes, note, trouble)
            did = "could not deliver" if notes.forward_failed else "has not delivered"
            note = f"Circle {did} it. The money is safe: sign once on {self._there} to deliver it."
            return self._news(notes, note, trouble, by_hand=message)
        return self._news(notes, f"Circle is delivering it on {self._there}.", trouble)

    async def _obstacle(self, message: Message) -> str | None:
        """Why a mint would revert now, whoever sent it."""
        mint = await read_mint(
            SpeculativeReads(), self._source, self._destination, message.recipient
        )
        if mint.obstacles:
            return mint.obstacles[0].message
        if message.amount > mint.limit:
            return f"Circle's bridge may not mint that much more on {self._there} now."
        return None

    async def _read_burn(self) -> Notes:
        burn, node = self._relay.sender, self._source.node
        receipt = await node.receipt(self._burn_hash)
        try:
            logs = receipt.logs if receipt else ()
            message, place = proof.emitted(logs, burn, self._relay.intent.owner, self._source)
        except LookupError:
            words = f"The {node.chain.name} node does not show the burn's message."
            raise WetinkError("read_failed", words, "Wetink keeps asking.") from None
        block = await node.block(burn.block_number)
        return Notes(emitted=to_hex(message.data), place=place, burned_at=block.timestamp)

    async def _ask_iris(self, notes: Notes) -> str | None:
        """Takes in a reply that fits the burn. Returns what went wrong otherwise."""
        source = self._source
        try:
            replies = await self._iris.messages(source.node, source.cctp.domain, self._burn_hash)
        except ServiceError as error:
            return error.message
        reply = replies[notes.place] if notes.place < len(replies) else Reply()
        notes.delayed = reply.delay_reason is not None
        if reply.status != "complete":
            return None
        text, signature = reply.message or "", reply.attestation or ""
        readable = HEX.fullmatch(text) and HEX.fullmatch(signature)
        if not (readable and Message(to_bytes(text)).attests(Message(to_bytes(notes.emitted)))):
            return "The attestation service sent a message that is not this burn's. It was ignored."
        if text.lower() != notes.message:
            notes.searched_block = None
        notes.message, notes.attestation = text.lower(), signature
        notes.forward_failed = reply.forward_state == "FAILED"
        forwarded = reply.forward_tx_hash or ""
        notes.forward_hash = forwarded.lower() if HASH.fullmatch(forwarded) else None
        return None

    async def _reattest(self, notes: Notes, message: Message) -> str | None:
        if self._relay.now < notes.reattested_at + REATTEST_SECONDS:
            return None
        notes.reattested_at = self._relay.now
        try:
            await self._iris.reattest(self._source.node, message.nonce)
        except ServiceError as error:
            return error.message
        return None

    def _is_overdue(self, notes: Notes, message: Message) -> bool:
        cctp, fast = self._source.cctp, message.threshold_executed <= abi.THRESHOLDS["fast"]
        usual = (cctp.fast_seconds or 0) if fast else cctp.standard_seconds
        return self._relay.now > notes.burned_at + usual + STALL_SECONDS

    async def _find_mint(self, notes: Notes, message: Message, head: int) -> Settlement | None:
        hints = [each for each in (notes.forward_hash, *self._relay.hints) if each]
        async for tx_hash in self._candidates(notes, message, hints, head):
            if arrival := await self._arrival(tx_hash, message):
                return arrival
        return None

    async def _candidates(
        self, notes: Notes, message: Message, hints: Sequence[str], head: int
    ) -> AsyncIterator[str]:
        for tx_hash in hints:
            yield tx_hash
        node, query = self._destination.node, proof.received_query(self._destination, message)
        # A node that is behind answers with no logs, so a search that missed starts over.
        if notes.missed_at and self._relay.now >= notes.missed_at + SEARCH_AGAIN_SECONDS:
            notes.searched_block = notes.missed_at = None
        resumed = min(notes.searched_block or 0, head) - overlap(node)
        first = max(self._after_block, resumed) + 1
        async for last, logs in scan(node, [query], first, head):
            for log in logs:
                yield log.transaction_hash or ""
            # A log whose receipt the node does not have yet must be found again.
            if logs:
                return
            notes.searched_block = last
        if notes.searched_block == head:
            notes.missed_at = notes.missed_at or self._relay.now

    async def _arrival(self, tx_hash: str, message: Message) -> Settlement | None:
        end = self._destination
        receipt = await end.node.receipt(tx_hash)
        # An earlier burn of the same amount has the same message, but for its nonce.
        if receipt is None or not receipt.status or receipt.block_number <= self._after_block:
            return None
        found = proof.minted(receipt.logs, message, end)
        if found is None or await end.node.block_hash(receipt.block_number) != receipt.block_hash:
            return None
        step = mint_step(self._relay.step_id, self._leg, end, message, b"")
        return Settlement(
            step=step,
            attempt_id=None,
            result="succeeded",
            hash=tx_hash,
            log_index=found.log.log_index,
            block_number=receipt.block_number,
            block_hash=receipt.block_hash,
            route="relayed",
            observations=tuple(observe(step.effects, [found.log])),
            fees=(Fee(name="bridge_fee", label="Circle's fees", token=end.usdc, amount=found.fee),),
        )

    def _news(
        self,
        notes: Notes,
        note: str,
        trouble: str | None = None,
        *,
        by_hand: Message | None = None,
        arrival: Settlement | None = None,
    ) -> RelayUpdate:
        step, waited = None, self._relay.now - notes.burned_at
        if by_hand:
            signature = to_bytes(notes.attestation or "")
            step = mint_step(self._relay.step_id, self._leg, self._destination, by_hand, signature)
        if not notes.message and waited > self._source.cctp.standard_seconds + STALL_SECONDS:
            note += f" That usually takes {duration(self._source.cctp.standard_seconds)} at most."
        transit = RelayState(
            source_hash=self._burn_hash,
            stages_passed=int(notes.message is not None),
            note=note,
            by_hand=step,
            notes=notes.model_dump(),
        )
        return RelayUpdate(transit, arrival, trouble)
