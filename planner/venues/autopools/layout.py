"""Which contracts make up a pool. Only the SystemRegistry is pinned; the rest is read."""

from collections.abc import Iterable
from dataclasses import dataclass

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import ContractName
from planner.products.vaults.erc4626_reads import tokens_of
from planner.products.vaults.interface import VaultTokens
from planner.values import ZERO_ADDRESS, Token
from planner.venues.autopools import abi

REGISTRY_SETTING: ContractName = "autopools_registry"
# Pools, each with a rewarder that it has been seen to name.
Seen = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Layout:
    router: str
    pool_registry: str
    rewarder: str | None
    asset: Token
    share: Token
    # Rewarders that the pool has replaced. What was staked in one stays there.
    past_rewarders: tuple[str, ...] = ()
    # False once the registry has dropped the pool.
    registered: bool = True

    @property
    def pool(self) -> str:
        return self.share.address

    @property
    def tokens(self) -> VaultTokens:
        return VaultTokens(self.asset, self.share, stakes=self.rewarder is not None)

    @property
    def rewarders(self) -> tuple[str, ...]:
        """In the order in which they are drawn on: the past ones first."""
        return (*self.past_rewarders, *filter(None, [self.rewarder]))

    @property
    def share_ledgers(self) -> tuple[str, ...]:
        return (self.pool, *self.rewarders)


def registry(look: ReadSet) -> str:
    return look.chain.contracts[REGISTRY_SETTING]


def layout_of(look: ReadSet, pool: str, seen: Seen = ()) -> Layout | None:
    router, pools = (look(Read(registry(look), each)) for each in (abi.ROUTER, abi.POOL_REGISTRY))
    tokens, rewarder = tokens_of(look, pool), look(Read(pool, abi.REWARDER))
    past = _past_rewarders(look, pool, seen)
    registered = look(Read(pools, abi.IS_VAULT, (pool,))) if pools else None
    if not (router and pools and tokens and rewarder):
        return None
    staking = None if rewarder == ZERO_ADDRESS else rewarder
    return Layout(router, pools, staking, tokens.asset, tokens.share, past, registered is not False)


def _past_rewarders(look: ReadSet, pool: str, seen: Seen) -> tuple[str, ...]:
    past = set(map(checksum, look(Read(pool, abi.PAST_REWARDERS)) or ()))
    past |= {it for of, it in seen if of == pool and look(Read(pool, abi.IS_PAST_REWARDER, (it,)))}
    # A pool can name any address, and one that holds none of its shares must not stop an exit.
    return tuple(it for it in sorted(past) if look(Read(it, abi.STAKING_TOKEN)) == pool)


def wrapped(look: ReadSet, token: Token) -> Token | None:
    """The token itself, or for the chain's coin the WETH that the router wraps it into."""
    return look.token(look(Read(registry(look), abi.WETH))) if token.is_native else token
