"""What one process works with: settings, store, nodes and venues."""

import time
from collections.abc import Collection, Iterator, MutableMapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any

from planner import registry
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import FailoverNode, node_of
from planner.config.catalog import Chain
from planner.config.lookup import parse_chain
from planner.config.settings import Settings, unknown_venues
from planner.config.sources import dotted
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.http.transport import http_client
from planner.inputs.addresses import family_of
from planner.interfaces.chains import ChainClient
from planner.interfaces.venues import Venue, VenueMissingError
from planner.registry import EVM
from planner.reloading import LiveConfig
from planner.store.accounts import Accounts, require_checkable
from planner.store.connections import Connections
from planner.store.database import Clock, Database
from planner.store.key_values import KeyValueStore
from planner.store.plans import PlanStore
from planner.store.poll_leases import PollLeases
from planner.store.receivers import Receivers
from planner.store.rewarders import Rewarders
from planner.store.share_prices import SharePrices
from planner.store.wallets import MAIN, LinkedWallet, Wallets, usual_name
from planner.store.watches import Watches

# The owner that a call has named, for as long as the call lasts.
_CALLS_OWNER: ContextVar[str | None] = ContextVar("owner", default=None)


class Context:
    def __init__(self, settings: Settings, clock: Clock = time.time) -> None:
        self.settings = settings
        self.clock = clock
        self._check_venues(settings)
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = Database(
            settings.state_dir,
            clock,
            url,
            anonymous=settings.anonymous,
            accounts=settings.oauth,
        )
        self.accounts = Accounts(self.database)
        self.plans = PlanStore(self.database)
        self.leases = PollLeases(self.database)
        self.key_values = KeyValueStore(self.database)
        self.rewarders = Rewarders(self.database)
        self.receivers = Receivers(self.database)
        self.share_prices = SharePrices(self.database)
        self.watches = Watches(self.database)
        self.wallets = Wallets(self.database)
        self.connections = Connections(
            self.database, self.wallets if settings.links_wallets else None
        )
        self.specs = registry.specs(settings.venues)
        self.venues: MutableMapping[str, Venue] = registry.Venues(self.specs, self)
        self._http = http_client()
        # Another family's code is loaded when its chain is first used.
        self._nodes: dict[int, FailoverNode[Any]] = {
            it.id: Node(it, self._http, clock) for it in settings.known_chains.values() if it.is_evm
        }
        self._clients: dict[int, ChainClient] = {}
        self.config = LiveConfig(settings, self.key_values, self._check_venues, self._adopt)

    def under(self, settings: Settings) -> "Context":
        """The same store and connections, with the limits and lists of another process."""
        other = copy(self)
        other._nodes = {chain_id: copy(node) for chain_id, node in self._nodes.items()}
        other._clients = {}
        other._adopt(settings)
        return other

    async def aclose(self) -> None:
        await self._http.aclose()
        self.database.close()

    def chain(self, typed: str | int) -> Chain:
        return parse_chain(typed, self.settings.enabled_chains)

    def chain_of(self, chain_id: int) -> Chain:
        """Switched on or not."""
        if chain_id not in self.settings.known_chains:
            raise WetinkError(
                "unknown_chain",
                f"This Wetink is not set up for chain {chain_id}.",
                "Start it with the config that describes that chain.",
            )
        return self.settings.known_chains[chain_id]

    def client(self, chain_id: int) -> ChainClient:
        if chain_id not in self._clients:
            family = registry.families()[self.chain_of(chain_id).family]
            if lack := family.lack:
                raise WetinkError("package_missing", lack, "Then restart Wetink.")
            self._clients[chain_id] = family.module("client").create(self, chain_id)
        return self._clients[chain_id]

    def rpc(self, chain_id: int) -> FailoverNode[Any]:
        """The chain's node, of whichever family."""
        if chain_id not in self._nodes:
            self._nodes[chain_id] = node_of(self.chain_of(chain_id), self._http, self.clock)
        return self._nodes[chain_id]

    def node(self, chain_id: int) -> Node:
        """For what only an EVM chain has: vaults, swaps, allowances and the like."""
        if not isinstance(node := self.rpc(chain_id), Node):
            raise WetinkError(
                "chain_not_supported",
                f"Wetink cannot do this on {node.chain.name}, only on Ethereum and its like.",
                "Tell the user. Use another chain only if they want to: wallet_status lists them.",
            )
        return node

    def venue(self, name: str) -> Any:
        """The caller knows which of the venues' interfaces it has."""
        if name not in self.venues:
            raise VenueMissingError(name)
        return self.venues[name]

    def revert_words(self, intent: Intent) -> dict[str, str]:
        """What the errors of its own venues mean. Two venues may mean different things by one."""
        venues = [self.venues[name] for name in intent.venue_names if name in self.venues]
        return {key: words for venue in venues for key, words in venue.errors.items()}

    async def seal_key(self) -> str:
        given = self.settings.secret_key
        key = given.get_secret_value() if given else await self.key_values.seal_key()
        # What a stranger was given must open nothing once the server holds a team's plans.
        scope = self.database.shared_scope
        return key if scope == "local" else f"{key}:{scope}"

    def as_account(self, account: str | None) -> AbstractContextManager[None]:
        """Within it, whatever is read or stored is that account's. With None, nobody's is."""
        return self.database.as_account(account)

    @property
    def named_owner(self) -> str | None:
        return _CALLS_OWNER.get()

    async def owner(self, family: str = EVM) -> str | None:
        """The wallet that the call names, or else the family's default."""
        if named := self.named_owner or self.settings.owner:
            return named if family_of(named) == family else None
        if not self.settings.links_wallets:
            return None
        if family == EVM:
            return await self.key_values.get("owner") or None
        return next((it.address for it in await self.linked_wallets(family)), None)

    async def any_owner(self) -> str | None:
        """For what every family has: the wallet that the call names, or else the first default."""
        return self.named_owner or next((it.address for it in await self.linked_wallets()), None)

    async def linked_wallets(self, family: str | None = None) -> list[LinkedWallet]:
        """Defaults come first. Where none can be linked, there is only the owner."""
        if self.settings.links_wallets and not self.settings.owner:
            wallets = await self.wallets.all()
        else:
            owner = self.named_owner or self.settings.owner
            wallets = [LinkedWallet(MAIN, owner, default=True)] if owner else []
        return [it for it in wallets if family in (None, it.family)]

    async def wallets_in_view(self, family: str | None = EVM) -> list[LinkedWallet]:
        """For a read that can cover several: the wallet that the call names, or else them all."""
        named = self.named_owner
        wallets = [it for it in await self.linked_wallets(family) if named in (None, it.address)]
        if wallets:
            return wallets
        owner = await self.require_owner(family or family_of(named or ""))
        return [LinkedWallet(MAIN, owner, default=True)]

    @contextmanager
    def acting_for(self, owner: str | None) -> Iterator[None]:
        if owner not in (None, self.settings.owner):
            self.require_linkable()
        before = _CALLS_OWNER.set(owner)
        try:
            yield
        finally:
            _CALLS_OWNER.reset(before)

    async def owners_plans(self, limit: int, statuses: Collection[str] = ()) -> list[Plan]:
        """Newest first. One person's store also shows them the plans of wallets linked earlier."""
        if self.settings.links_wallets:
            return await self.plans.newest(limit, statuses)
        owner = self.named_owner or self.settings.owner
        return await self.plans.newest(limit, statuses, owner) if owner else []

    def require_linkable(self) -> None:
        if self.settings.owner:
            raise WetinkError(
                "owner_fixed",
                f"The `owner` setting fixes the wallet as {self.settings.owner}.",
                "Only the user can change that setting.",
            )

    async def require_own(self, address: str) -> None:
        """An account drafts only for its own wallets, which a watch or a link may outlive."""
        if self.settings.oauth and all(it.address != address for it in await self.wallets.all()):
            message = f"{address} is not a wallet of this account."
            raise WetinkError("unknown_wallet", message, "Link it first, with wallet_connect.")

    async def require_owner(self, family: str = EVM) -> str:
        if owner := await self.owner(family):
            return owner
        title = registry.families()[family].title
        if named := self.named_owner or self.settings.owner:
            fixed = "The `owner` setting allows no other, and only the user can change it."
            raise WetinkError(
                "wrong_wallet",
                f"This needs a wallet for {title}, and {named} is none.",
                fixed if self.settings.owner else f"Name a wallet for {title}.",
            )
        if not self.settings.links_wallets:
            hint = "Pass the user's address. wallet_connect gets it from their wallet."
            raise WetinkError("no_wallet", "This server remembers no wallet.", hint)
        if self.settings.oauth:
            require_checkable(family)
        which = f" for {title}" * bool(family != EVM or await self.linked_wallets())
        naming = f' with the name "{usual_name(family)}",' * bool(which)
        hint = f"Call wallet_connect{naming} and show its link."
        raise WetinkError("no_wallet", f"No wallet{which} is linked yet.", hint)

    def _adopt(self, settings: Settings) -> None:
        self.settings = settings
        for chain_id, node in self._nodes.items():
            node.chain = settings.known_chains[chain_id]

    def _check_venues(self, settings: Settings) -> None:
        place = settings.file or "The environment"
        for key, cause, advice in unknown_venues(settings):
            raise WetinkError("invalid_config", f"{place}, key {dotted(key)}: {cause}.", advice)
