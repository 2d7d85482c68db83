"""Following a burn to its mint. Circle names the nonce; only the destination proves it."""

import re
from pkgutil import resolve_name
from typing import Any

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.rpc.failover import FailoverNode
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.inputs.hashes import hashes_in
from planner.interfaces.venues import PendingRelay, RelayUpdate
from planner.text import duration
from planner.venues.cctp import abi
from planner.venues.cctp.build import mint_step
from planner.venues.cctp.destination import Destination, Progress, Sought
from planner.venues.cctp.ends import end_of
from planner.venues.cctp.iris import Iris, Reply
from planner.venues.cctp.message import Message

# Forwards have been seen to take up to four minutes after the attestation.
STALL_SECONDS = 10 * 60
REATTEST_SECONDS = 60
WAITS = "The money is safe, and waits until that changes."
ASK = "Do not send it again: ask Circle's support."
HEX = re.compile(r"0x(?:[0-9a-fA-F]{2})+")


class Notes(Progress):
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


class Tracker:
    """One look at one burn."""

    def __init__(
        self, iris: Iris, node: FailoverNode[Any], destination: Destination, relay: PendingRelay
    ) -> None:
        self._iris, self._relay = iris, relay
        self._node, self._source, self._destination = node, end_of(node.chain), destination
        self._there, self._family = destination.end.chain.name, destination.end.chain.family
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
                return self._news(
                    notes, known.note, error.message, by_hand=self._by_hand(notes, message)
                )
            note = f"Circle has confirmed it. Wetink cannot see {self._there} just now."
            return self._news(notes, note, error.message)

    async def _look_there(self, notes: Notes, message: Message, trouble: str | None) -> RelayUpdate:
        standing = await self._destination.standing(message)
        if standing.used:
            if arrival := await self._find_mint(notes, message, standing.block):
                return self._news(notes, f"It has arrived on {self._there}.", arrival=arrival)
            note = (
                f"Circle says that it has arrived on {self._there}, but Wetink has not found it "
                "there, so it does not count yet. If the explorer shows it arriving, give that "
                "transaction's hash to your agent."
            )
            return self._news(notes, note, trouble)

        if standing.expired:
            trouble = await self._reattest(notes, message) or trouble
            note = "Circle's confirmation expired unused. The money is safe: another is asked for."
            return self._news(notes, note, trouble)
        forwarded = self._destination.forwarded
        if forwarded and not notes.forward_failed and not self._is_overdue(notes, message):
            return self._news(notes, f"Circle is delivering it on {self._there}.", trouble)
        if obstacle := await self._obstacle(message):
            note = f"{obstacle.message} {WAITS if obstacle.code != 'receiver_unsafe' else ASK}"
            return self._news(notes, note, trouble, stalled=True)
        did = "could not deliver" if notes.forward_failed else "has not delivered"
        said = f"Circle {did if forwarded else 'has confirmed'} it."
        if step := self._by_hand(notes, message):
            note = f"{said} The money is safe: sign once on {self._there} to deliver it."
            return self._news(notes, note, trouble, by_hand=step)
        note = (
            f"{said} It is not lost, and can go only to the receiver, but Wetink cannot deliver it "
            f"on {self._there}. Anyone else can, with the message and attestation that Circle "
            f"gives for the transaction {self._burn_hash}. {ASK} Wetink keeps watching."
        )
        return self._news(notes, note, trouble, stalled=True)

    async def _obstacle(self, message: Message) -> PlanWarning | None:
        """Why a mint would fail now, whoever sent it."""
        mint = await self._destination.read(self._source, self._relay.intent.receiver)
        if mint.obstacles:
            return mint.obstacles[0]
        if message.amount > mint.limit:
            words = f"Circle's bridge may not mint that much more on {self._there} now."
            return warning("over_mint_limit", "halt", words)
        return None

    async def _read_burn(self) -> Notes:
        chain = self._source.chain
        read_burn = resolve_name(f"{__package__}.sources.{chain.family}:read_burn")
        try:
            message, place, burned_at = await read_burn(self._node, self._relay)
        except LookupError:
            words = f"The {chain.name} node does not show the burn's message."
            raise WetinkError("read_failed", words, "Wetink keeps asking.") from None
        return Notes(emitted=to_hex(message.data), place=place, burned_at=burned_at)

    async def _ask_iris(self, notes: Notes) -> str | None:
        """Takes in a reply that fits the burn. Returns what went wrong otherwise."""
        domain = self._source.cctp.domain
        try:
            replies = await self._iris.messages(self._node, domain, self._burn_hash)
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
        notes.forward_hash = next(iter(hashes_in(reply.forward_tx_hash or "", self._family)), None)
        return None

    async def _reattest(self, notes: Notes, message: Message) -> str | None:
        if self._relay.now < notes.reattested_at + REATTEST_SECONDS:
            return None
        notes.reattested_at = self._relay.now
        try:
            await self._iris.reattest(self._node, message.nonce)
        except ServiceError as error:
            return error.message
        return None

    def _is_overdue(self, notes: Notes, message: Message) -> bool:
        cctp, fast = self._source.cctp, message.threshold_executed <= abi.THRESHOLDS["fast"]
        usual = (cctp.fast_seconds or 0) if fast else cctp.standard_seconds
        return self._relay.now > notes.burned_at + usual + STALL_SECONDS

    async def _find_mint(self, notes: Notes, message: Message, head: int) -> Settlement | None:
        hints = hashes_in(" ".join([notes.forward_hash or "", *self._relay.hints]), self._family)
        step, now = self._step(message), self._relay.now
        sought = Sought(message, step, self._after_block, head, hints, now)
        return await self._destination.find(sought, notes)

    def _step(self, message: Message) -> Step:
        relay, note = self._relay, f"on {self._there}"
        arrives, least = message.amount - message.fee_executed, message.amount - message.max_fee
        return mint_step(
            relay.step_id, self._leg, self._destination, relay.intent.receiver, arrives, least, note
        )

    def _by_hand(self, notes: Notes, message: Message) -> Step | None:
        if not self._destination.has_signer(self._relay.intent):
            return None
        attestation = to_bytes(notes.attestation or "")
        return self._destination.by_hand(self._step(message), message, attestation)

    def _news(
        self,
        notes: Notes,
        note: str,
        trouble: str | None = None,
        *,
        by_hand: Step | None = None,
        stalled: bool = False,
        arrival: Settlement | None = None,
    ) -> RelayUpdate:
        waited = self._relay.now - notes.burned_at
        if not notes.message and waited > self._source.cctp.standard_seconds + STALL_SECONDS:
            note += f" That usually takes {duration(self._source.cctp.standard_seconds)} at most."
        transit = RelayState(
            source_hash=self._burn_hash,
            stages_passed=int(notes.message is not None),
            note=note,
            by_hand=by_hand,
            stalled=stalled,
            notes=notes.model_dump(),
        )
        return RelayUpdate(transit, arrival, trouble)
