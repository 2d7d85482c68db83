"""Chains, tokens and vaults as data. The built-in ones are in `builtin.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, HttpUrl, StrictBool, StrictInt, StringConstraints

from planner.errors import WetinkError
from planner.inputs.addresses import parse_address
from planner.values import ZERO_ADDRESS, Frozen, Token

SANDBOX_CHAIN_IDS = (31337, 31338)


def _checksummed(typed: str) -> str:
    try:
        address = parse_address(typed)
    except WetinkError as error:
        raise ValueError(error.message) from error
    if address == ZERO_ADDRESS:
        raise ValueError("the zero address is no wallet and no contract")
    return address


Address = Annotated[str, AfterValidator(_checksummed)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# A closed list, so that a misspelt name is refused instead of leaving the built-in address in use.
ContractName = Literal[
    "autopools_registry",
    "autopools_lens",
    "cctp_messenger",
    "cctp_transmitter",
    "l1_fee_oracle",
    "native_usd_feed",
    "polymarket_pusd",
    "polymarket_onramp",
    "polymarket_offramp",
    "polymarket_ctf",
    "polymarket_exchange",
    "polymarket_adapter",
    "polymarket_neg_risk_exchange",
    "polymarket_neg_risk_adapter",
    "polymarket_old_neg_risk_adapter",
    "polymarket_exchange_v3",
    "polymarket_position_manager",
    "polymarket_router",
    "polymarket_wallet_factory",
    "polymarket_wallet_beacon",
    "polymarket_wallet_implementation",
    "polymarket_safe_factory",
]
ServiceName = Literal[
    "swap_quote",
    "swap_routes",
    "apr",
    "subgraph",
    "attestation",
    "polymarket_gamma",
    "polymarket_clob",
    "polymarket_data",
    "polymarket_relayer",
    "polymarket_geoblock",
]


class ListedToken(Frozen):
    symbol: Label
    address: Address
    decimals: StrictInt = Field(ge=0, le=36)
    # Ethereum's USDT refuses to change one non-zero allowance to another.
    approve_zero_first: StrictBool = False
    # What one whole token is worth, for checking swap quotes and valuing positions.
    peg: Literal["usd", "native"] | None = None
    # Circle's bridge takes only the USDC that Circle issues on the chain.
    usdc: Literal["native", "bridged"] | None = None

    def as_token(self) -> Token:
        return Token(address=self.address, symbol=self.symbol, decimals=self.decimals)


class ListedVault(Frozen):
    venue: str
    symbol: Label
    address: Address
    deprecated: StrictBool = False


class Cctp(Frozen):
    """A chain's place in Circle's bridge. The times are typical, for a burn on this chain."""

    # Not the chain id, and Ethereum's is 0.
    domain: StrictInt = Field(ge=0, lt=2**32)
    standard_seconds: StrictInt = Field(ge=0)
    # None where Fast transfers are not offered.
    fast_seconds: StrictInt | None = Field(default=None, ge=0)


class Chain(Frozen):
    id: int
    name: Label
    aliases: tuple[Label, ...] = ()
    rpc: tuple[HttpUrl, ...] = Field(min_length=1, repr=False)
    explorer: HttpUrl | None = None
    native_symbol: Label = "ETH"
    multicall: Address = "0xcA11bde05977b3631167028862bE2a173976CA11"
    # On Arbitrum, `block.number` inside a call is Ethereum's height.
    arbitrum: StrictBool = False
    # A node whose newest block is older than this is stuck. Clock and chain may differ by as much.
    stale_seconds: StrictInt = Field(default=120, ge=30)
    cctp: Cctp | None = None
    contracts: dict[ContractName, Address] = Field(default_factory=dict)
    services: dict[ServiceName, HttpUrl] = Field(default_factory=dict, repr=False)
    tokens: tuple[ListedToken, ...] = ()
    vaults: tuple[ListedVault, ...] = ()

    @property
    def native(self) -> Token:
        return Token(address=ZERO_ADDRESS, symbol=self.native_symbol, decimals=18)

    @property
    def usdc(self) -> Token | None:
        return next((token.as_token() for token in self.tokens if token.usdc == "native"), None)

    def token(self, address: str) -> ListedToken | None:
        return next((token for token in self.tokens if token.address == address), None)

    def vault(self, address: str) -> ListedVault | None:
        return next((vault for vault in self.vaults if vault.address == address), None)

    def tx_url(self, tx_hash: str) -> str | None:
        return f"{str(self.explorer).rstrip('/')}/tx/{tx_hash}" if self.explorer else None


@cache
def builtin_chains() -> dict[str, dict[str, Any]]:
    chains: dict[str, dict[str, Any]] = tomllib.loads(
        files(__package__).joinpath("builtin.toml").read_text(encoding="utf-8")
    )["chain"]
    return chains


def extend(builtin: Chain, change: Chain) -> Chain:
    """The operator's chain over the built-in one: tokens, vaults and contracts add up."""
    tokens = {token.address: token for token in (*builtin.tokens, *change.tokens)}
    vaults = {vault.address: vault for vault in (*builtin.vaults, *change.vaults)}
    return change.model_copy(
        update={
            "tokens": tuple(tokens.values()),
            "vaults": tuple(vaults.values()),
            "contracts": builtin.contracts | change.contracts,
            "services": builtin.services | change.services,
        }
    )
