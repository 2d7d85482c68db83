"""The linked wallets: each has a name, and each chain family has a default.

The EVM default's address is kept under `owner`, apart from the list of names. A store that has only
that key therefore has one wallet, called "main". Another family's default is its first in the list.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa
from pydantic import TypeAdapter

from planner import registry
from planner.errors import WetinkError
from planner.inputs.addresses import family_of, parse_any_address
from planner.inputs.labels import label_key
from planner.registry import EVM
from planner.store.console_link import end_console_link_in
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.store.memberships import leave_in
from planner.text import quoted

MAIN = "main"
# Positions and checkups read every wallet on every chain.
MOST_WALLETS = 10
ADDRESS_OF = TypeAdapter(dict[str, str])


@dataclass(frozen=True)
class LinkedWallet:
    name: str
    address: str
    default: bool
    family: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "family", family_of(self.address))

    def is_called(self, typed: str) -> bool:
        return label_key(self.name) == label_key(typed)


def usual_name(family: str) -> str:
    """Of a wallet that is linked with none."""
    return MAIN if family == EVM else family


def family_named(name: str | None) -> str | None:
    """The family whose usual name it is. That is how a link asks for a wallet of one family."""
    return next((it for it in registry.families() if usual_name(it) == label_key(name or "")), None)


def find_wallet(wallets: list[LinkedWallet], typed: str) -> LinkedWallet:
    """By its name or its address. An address that is not linked is refused like any other word."""
    spelt = None
    with suppress(WetinkError):
        spelt = parse_any_address(typed.lower() if family_of(typed) == EVM else typed)
    for each in wallets:
        if each.is_called(typed) or each.address == spelt:
            return each
    names = ", ".join(quoted(each.name) for each in wallets)
    raise WetinkError(
        "unknown_wallet",
        f"No linked wallet is called {quoted(typed)}.",
        f"Choose from {names}, or link another." if names else "Link a wallet first.",
    )


def require_free_name(wallets: Sequence[LinkedWallet], name: str) -> None:
    if any(each.is_called(name) for each in wallets):
        message = f"A wallet is already called {quoted(name)}."
        raise WetinkError("wallet_exists", message, "Choose another name.")


class Wallets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)

    async def all(self) -> list[LinkedWallet]:
        """The EVM wallets come first, and each family's default before its others."""
        return await self._database.read(self.all_in)

    async def make_default(self, typed: str) -> LinkedWallet:
        def work(connection: sa.Connection) -> LinkedWallet:
            wallets = self.all_in(connection)
            chosen = find_wallet(wallets, typed)
            self._keep(connection, [chosen, *(it for it in wallets if it is not chosen)])
            return chosen

        return await self._database.write(work)

    async def remove(self, typed: str) -> LinkedWallet:
        """A default goes only as its family's last, so that no other wallet becomes it unasked."""

        def work(connection: sa.Connection) -> LinkedWallet:
            wallets = self.all_in(connection)
            gone = find_wallet(wallets, typed)
            left = [each for each in wallets if each is not gone]
            if gone.default and any(each.family == gone.family for each in left):
                raise WetinkError(
                    "wallet_is_default",
                    f"{quoted(gone.name)} is the default wallet.",
                    "Make another one the default first.",
                )
            if self._database.has_accounts and all(each.family != EVM for each in left):
                raise WetinkError(
                    "last_wallet",
                    f"{quoted(gone.name)} is the only wallet that can sign in to this account.",
                    "Link another Ethereum wallet first.",
                )
            self._keep(connection, left)
            if account := self._database.account:
                leave_in(connection, account, gone.address)
                # Whoever signed in with it could have kept the link, or a key.
                end_console_link_in(self._database, connection)
                # It may be someone else's next, and these would go on reading its orders.
                self._memory.forget_secrets_in(connection, gone.address)
            return gone

        return await self._database.write(work)

    def all_in(self, connection: sa.Connection) -> list[LinkedWallet]:
        owner = self._memory.get_in(connection, "owner")
        named = ADDRESS_OF.validate_json(self._memory.get_in(connection, "wallets") or "{}")
        if owner and owner not in named.values():
            named[MAIN] = owner
        wallets = [LinkedWallet(name, at, default=False) for name, at in named.items()]
        wallets.sort(key=lambda it: (it.family != EVM, it.family, it.address != owner))
        first = {it.family: it for it in reversed(wallets)}
        return [replace(it, default=first[it.family] is it) for it in wallets]

    def link_in(self, connection: sa.Connection, address: str, name: str | None) -> str:
        """Returns its name. A name stands for one address, and an address has one name. With none,
        it becomes its family's default, under `usual_name` unless it has a name already."""
        wallets = self.all_in(connection)
        known = next((each.name for each in wallets if each.address == address), None)
        called = name or known or usual_name(family_of(address))
        kept = [each for each in wallets if each.address != address and not each.is_called(called)]
        new = LinkedWallet(called, address, default=False)
        if other := next(
            (it for it in wallets if it.is_called(called) and it.family != new.family), None
        ):
            raise WetinkError(
                "name_taken",
                f"{quoted(other.name)} is the name of a wallet on another kind of chain.",
                "Link this one under another name.",
            )
        if len(kept) >= MOST_WALLETS:
            raise WetinkError(
                "too_many_wallets",
                f"{MOST_WALLETS} wallets are linked, which is the most that Wetink keeps.",
                "The user can remove one in the console, or with `wetink wallets remove`.",
            )
        keeps_default = name and any(it.default and it.family == new.family for it in kept)
        self._keep(connection, [*kept, new] if keeps_default else [new, *kept])
        return called

    def _keep(self, connection: sa.Connection, wallets: Sequence[LinkedWallet]) -> None:
        """Each family's first becomes its default."""
        named = {each.name: each.address for each in wallets}
        self._memory.set_in(connection, "wallets", ADDRESS_OF.dump_json(named).decode())
        default = next((each.address for each in wallets if each.family == EVM), "")
        self._memory.set_in(connection, "owner", default)
