"""The linked wallets: each has a name, and one is the default.

The default's address is kept under `owner`, apart from the list of names. A store that has only
that key therefore has one wallet, called "main".
"""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from planner.errors import WetinkError
from planner.inputs.labels import label_key
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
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

    def is_called(self, typed: str) -> bool:
        return label_key(self.name) == label_key(typed)


def find_wallet(wallets: list[LinkedWallet], typed: str) -> LinkedWallet:
    """By its name or its address. An address that is not linked is refused like any other word."""
    for each in wallets:
        if each.is_called(typed) or each.address.lower() == typed.strip().lower():
            return each
    names = ", ".join(quoted(each.name) for each in wallets)
    raise WetinkError(
        "unknown_wallet",
        f"No linked wallet is called {quoted(typed)}.",
        f"Choose from {names}, or link another." if names else "Link a wallet first.",
    )


class Wallets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)

    async def all(self) -> list[LinkedWallet]:
        """The default comes first."""
        return await self._database.read(self.all_in)

    async def make_default(self, typed: str) -> LinkedWallet:
        def work(connection: sa.Connection) -> LinkedWallet:
            wallets = self.all_in(connection)
            chosen = find_wallet(wallets, typed)
            self._keep(connection, {each.name: each.address for each in wallets}, chosen.address)
            return chosen

        return await self._database.write(work)

    async def remove(self, typed: str) -> LinkedWallet:
        """The default goes only as the last, so that no other wallet becomes it unasked."""

        def work(connection: sa.Connection) -> LinkedWallet:
            wallets = self.all_in(connection)
            gone = find_wallet(wallets, typed)
            left = {each.name: each.address for each in wallets if each is not gone}
            if gone.default and left:
                raise WetinkError(
                    "wallet_is_default",
                    f"{quoted(gone.name)} is the default wallet.",
                    "Make another one the default first.",
                )
            self._keep(connection, left, wallets[0].address if left else "")
            return gone

        return await self._database.write(work)

    def all_in(self, connection: sa.Connection) -> list[LinkedWallet]:
        owner = self._memory.get_in(connection, "owner")
        named = ADDRESS_OF.validate_json(self._memory.get_in(connection, "wallets") or "{}")
        if owner and owner not in named.values():
            named[MAIN] = owner
        wallets = [LinkedWallet(name, at, at == owner) for name, at in named.items()]
        return sorted(wallets, key=lambda each: not each.default)

    def link_in(self, connection: sa.Connection, address: str, name: str | None) -> str:
        """Returns its name. A name stands for one address, and an address has one name. With none,
        it becomes the default, and takes the place of "main" unless it has a name already."""
        wallets = self.all_in(connection)
        known = next((each.name for each in wallets if each.address == address), None)
        called = name or known or MAIN
        kept = [each for each in wallets if each.address != address and not each.is_called(called)]
        if len(kept) >= MOST_WALLETS:
            raise WetinkError(
                "too_many_wallets",
                f"{MOST_WALLETS} wallets are linked, which is the most that Wetink keeps.",
                "The user can remove one in the console, or with `wetink wallets remove`.",
            )
        default = next((each.address for each in kept if each.default and name), address)
        named = {each.name: each.address for each in kept} | {called: address}
        self._keep(connection, named, default)
        return called

    def _keep(self, connection: sa.Connection, named: dict[str, str], default: str) -> None:
        self._memory.set_in(connection, "wallets", ADDRESS_OF.dump_json(named).decode())
        self._memory.set_in(connection, "owner", default)
