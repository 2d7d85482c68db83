"""The saved receivers, read afresh each time and changed in one transaction.

The terminal's are one JSON list. Each signer has a list of its own, so that no wallet can use up
another's room, and so that a release which knows only the terminal's trusts none of them.
"""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import sqlalchemy as sa
from pydantic import BaseModel, Field, TypeAdapter

from planner.errors import WetinkError
from planner.inputs.labels import label_key
from planner.policy.receiver_changes import ReceiverChange
from planner.policy.receivers import PLANTED, SavedReceiver, imitated, looks_like, overriding
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.text import quoted

LIST = TypeAdapter(list[SavedReceiver])
# For each signer.
MOST_RECEIVERS = 100
MOST_NONCES = 500


class SignedList(BaseModel):
    receivers: list[SavedReceiver] = Field(default_factory=list)
    # The nonces that have been used, each until its message expires.
    used: dict[str, int] = Field(default_factory=dict)


class Receivers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)

    async def all(self, wallet: str = "") -> tuple[SavedReceiver, ...]:
        """For listing: the terminal's, then every wallet's or one wallet's, in use or not."""
        return tuple(await self._database.read(lambda it: self._all(it, wallet)))

    async def for_wallet(
        self, owner: str | None, chain_id: int | None = None
    ) -> tuple[SavedReceiver, ...]:
        """Those that hold for the owner's plans, or for its plans that start on this chain."""
        saved = await self.all(owner) if owner else await self._database.read(self._terminal)
        here = (it for it in saved if chain_id is None or it.signed_on in (None, chain_id))
        return tuple(each for each in here if not overriding(each, saved))

    async def save(self, new: SavedReceiver, owner: str | None) -> SavedReceiver | None:
        """From the terminal. Returns the receiver that had this label until now."""

        def work(connection: sa.Connection) -> SavedReceiver | None:
            saved = self._terminal(connection)
            old = next((each for each in saved if each.is_called(new.label)), None)
            # The old address counts: swapping in its lookalike is the very trick.
            _refuse_lookalike(new, owner, saved)
            others = [each for each in saved if each is not old]
            _refuse_double(new, others, "Save it again under that label, or remove that one first.")
            self._keep(connection, [*others, new])
            return old

        return await self._database.write(work)

    async def remove(self, label: str, wallet: str | None = None) -> SavedReceiver:
        """From the terminal. With no wallet: its own entry, or else the one wallet's."""

        def work(connection: sa.Connection) -> SavedReceiver:
            saved = [it for it in self._all(connection, "") if wallet in (None, it.wallet)]
            gone = _to_remove(saved, label)
            if gone.wallet is None:
                self._keep(connection, [it for it in saved if not it.wallet and it is not gone])
            else:
                own = self._signed(connection, gone)
                own.receivers.remove(gone)
                self._keep_signed(connection, gone, own)
            return gone

        return await self._database.write(work)

    async def check(self, change: ReceiverChange) -> None:
        """Raises what `apply` would, so that no wallet is asked for a signature in vain."""
        await self._database.read(lambda connection: self._after(connection, change))

    async def apply(self, change: ReceiverChange) -> None:
        """The caller has checked its signature."""
        await self._database.write(
            lambda it: self._keep_signed(it, change.receiver, self._after(it, change))
        )

    def _after(self, connection: sa.Connection, change: ReceiverChange) -> SignedList:
        now, entry = self._database.now(), change.receiver
        own = self._signed(connection, entry)
        used = {nonce: until for nonce, until in own.used.items() if now < until}
        _require_fresh(change, used, now)
        if change.action == "save":
            _require_room(entry, self._terminal(connection), own.receivers)
            left = [*own.receivers, entry.model_copy(update={"saved_at": now})]
        elif entry in own.receivers:
            left = [each for each in own.receivers if each != entry]
        else:
            message = f'"{entry.label}" has been removed or saved again since this was asked.'
            raise WetinkError("unknown_receiver", message, "Nothing was changed.")
        return SignedList(receivers=left, used=used | {change.nonce: change.expires_at})

    def _all(self, connection: sa.Connection, wallet: str) -> list[SavedReceiver]:
        stored = self._memory.signed_receivers_in(connection, wallet).values()
        signed = (it for each in stored for it in SignedList.model_validate_json(each).receivers)
        return [*self._terminal(connection), *signed]

    def _terminal(self, connection: sa.Connection) -> list[SavedReceiver]:
        return LIST.validate_json(self._memory.get_in(connection, "receivers") or "[]")

    def _signed(self, connection: sa.Connection, entry: SavedReceiver) -> SignedList:
        name = _signer(entry)
        stored = self._memory.signed_receivers_in(connection, name).get(name)
        return SignedList.model_validate_json(stored or "{}")

    def _keep(self, connection: sa.Connection, saved: list[SavedReceiver]) -> None:
        saved.sort(key=lambda each: label_key(each.label))
        self._memory.set_in(connection, "receivers", LIST.dump_json(saved).decode())

    def _keep_signed(
        self, connection: sa.Connection, entry: SavedReceiver, own: SignedList
    ) -> None:
        own.receivers.sort(key=lambda each: label_key(each.label))
        self._memory.keep_signed_receivers_in(connection, _signer(entry), own.model_dump_json())


def unknown_receiver(typed: str, known: Iterable[str]) -> WetinkError:
    labels, wanted = {label_key(each): each for each in known}, label_key(typed[:80])
    near = get_close_matches(wanted, labels) or [key for key in labels if wanted in key][:3]
    guess = f"Did you mean {' or '.join(quoted(labels[key]) for key in near)}? " if near else ""
    return WetinkError(
        "unknown_receiver",
        f"No saved receiver is called {quoted(typed)}.",
        f"{guess}Ask the user for the address, or for a label from the console or "
        "`wetink receivers list`. Never guess an address.",
    )


def _signer(entry: SavedReceiver) -> str:
    return f"{entry.wallet}@{entry.signed_on or 'key'}"


def _require_fresh(change: ReceiverChange, used: dict[str, int], now: int) -> None:
    if now >= change.expires_at:
        message = "The time for signing this has run out, so nothing was changed."
        raise WetinkError("request_expired", message, "Start again.")
    if change.nonce in used:
        message = "This signature has been used already."
        raise WetinkError("request_used", message, "It changed nothing a second time.")
    if len(used) >= MOST_NONCES:
        message = f"This wallet has changed its receivers {MOST_NONCES} times in a short while."
        raise WetinkError("too_many_changes", message, "Try again later.")


def _require_room(
    new: SavedReceiver, terminal: Sequence[SavedReceiver], own: Sequence[SavedReceiver]
) -> None:
    """A signature only adds, so that nobody replaces a receiver without having meant to."""
    _refuse_lookalike(new, new.wallet, [*terminal, *own])
    if other := overriding(new, terminal):
        raise WetinkError(
            "receiver_exists",
            f'"{other.label}" ({other.address}) was saved in a terminal, for every wallet.',
            "Only the terminal can change it."
            if other.is_at(new.address, new.chain_id)
            else "Choose another label.",
        )
    if other := next((each for each in own if each.is_called(new.label)), None):
        message = f'This wallet already has a receiver called "{other.label}", {other.address}.'
        raise WetinkError("receiver_exists", message, "Choose another label, or remove that one.")
    _refuse_double(new, own, "Remove that one first.")
    if len(own) >= MOST_RECEIVERS:
        message = f"This wallet has {MOST_RECEIVERS} receivers, which is the most that it can keep."
        raise WetinkError("too_many_receivers", message, "Remove one first.")


def _refuse_lookalike(
    new: SavedReceiver, owner: str | None, saved: Sequence[SavedReceiver]
) -> None:
    if original := imitated(new.address, owner, saved):
        raise WetinkError(
            "receiver_lookalike",
            f"{looks_like(new.address)} {original}, but is another address.",
            f"{PLANTED}. Copy it again from its source.",
        )


def _refuse_double(new: SavedReceiver, others: Sequence[SavedReceiver], hint: str) -> None:
    """A payment fits one receiver at most, so a second label cannot undo the first one's terms."""
    for each in others:
        if each.is_at(new.address, new.chain_id) and each.takes(new.token):
            message = f'{new.address} is already saved on that chain as "{each.label}".'
            raise WetinkError("receiver_exists", message, hint)


def _to_remove(saved: Sequence[SavedReceiver], label: str) -> SavedReceiver:
    """The terminal's entries come first in `saved`."""
    found = [each for each in saved if each.is_called(label)]
    if not found:
        raise unknown_receiver(label, (each.label for each in saved))
    wallets = dict.fromkeys(each.wallet for each in found if each.wallet)
    if found[0].wallet and len(wallets) > 1:
        message = f"Several wallets have a receiver called {quoted(label)}: {', '.join(wallets)}."
        raise WetinkError("invalid_argument", message, "Say which with --wallet.")
    return found[0]
