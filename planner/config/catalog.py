"""Chains, tokens and vaults as data."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, Self, TypeAlias

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    StrictBool,
    StrictInt,
    StringConstraints,
    model_validator,
)

from planner import registry
from planner.config.builtin import names_under
from planner.errors import WetinkError
from planner.inputs.addresses import family_of, parse_address, parse_any_address
from planner.registry import EVM
from planner.values import ZERO_ADDRESS, Frozen, Token

SANDBOX_CHAIN_IDS = (31337, 31338)


def _parsed(parse: Callable[[str], str], typed: str) -> str:
    try:
        address = parse(typed)
    except WetinkError as error:
        raise ValueError(error.message) from error
    if address == ZERO_ADDRESS:
        raise ValueError("the zero address is no wallet and no contract")
    return address


Address = Annotated[str, AfterValidator(partial(_parsed, parse_address))]
# Its chain checks that it is of its own family.
AnyAddress = Annotated[str, AfterValidator(partial(_parsed, parse_any_address))]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# Closed lists, so that a misspelt name is refused instead of leaving the built-in value in use.
if TYPE_CHECKING:
    ContractName: TypeAlias = str
    ServiceName: TypeAlias = str
else:
    ContractName = Literal[names_under("contracts")]
    ServiceName = Literal[names_under("services")]


class ListedToken(Frozen):
    symbol: Label
    address: AnyAddress
    decimals: StrictInt = Field(ge=0, le=36)
    # Ethereum's USDT refuses to change one non-zero allowance to another.
    approve_zero_first: StrictBool = False
    # What one whole token is worth, for checking swap quotes and valuing positions.
    peg: Literal["usd", "native"] | None = None
    # Chainlink's feed of its price in dollars. It shows a lost peg, and prices a token with none.
    usd_feed: Address | None = Field(default=None, exclude_if=lambda feed: feed is None)
    # Only the USDC that its issuer mints on the chain can be bridged.
    usdc: Literal["native", "bridged"] | None = None

    def as_token(self) -> Token:
        return Token(address=self.address, symbol=self.symbol, decimals=self.decimals)


class ListedVault(Frozen):
    venue: str
    symbol: Label
    address: Address
    deprecated: StrictBool = False


@registry.extended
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
    contracts: dict[ContractName, AnyAddress] = Field(default_factory=dict)
    services: dict[ServiceName, HttpUrl] = Field(default_factory=dict, repr=False)
    tokens: tuple[ListedToken, ...] = ()
    vaults: tuple[ListedVault, ...] = ()
    # Outside the EVM, where `id` is only ours: what wallets call it, and what its nodes report.
    network: Label | None = None
    genesis: Label | None = None

    @model_validator(mode="after")
    def _of_its_family(self) -> Self:
        listed = [each.address for each in self.tokens] + [each.address for each in self.vaults]
        for address in (*listed, *self.contracts.values()):
            if family_of(address) != self.family:
                raise ValueError(f"{address} is not in the form of an address on {self.name}")
        if self.is_evm and (self.network or self.genesis):
            raise ValueError("`network` and `genesis` are not for a chain that has a chain id")
        if not self.is_evm and not (self.network or "").startswith(f"{self.family}:"):
            raise ValueError(f'`network` should start with "{self.family}:"')
        if not self.is_evm and any(each.usd_feed for each in self.tokens):
            raise ValueError(f"no `usd_feed` is read on {self.name}")
        return self

    @property
    def family(self) -> str:
        return registry.family_of_chain(self.id).name

    @property
    def is_evm(self) -> bool:
        return self.family == EVM

    @property
    def key(self) -> str:
        """The name of its table in the config file."""
        return registry.chain_key(self.id)

    @property
    def rpc_variable(self) -> str:
        return f"WETINK_RPC_{self.key.upper()}"

    @property
    def is_sandbox(self) -> bool:
        return self.id in SANDBOX_CHAIN_IDS or (self.network or "").endswith(":localnet")

    @property
    def native(self) -> Token:
        decimals = registry.family_of_chain(self.id).coin_decimals
        return Token(address=ZERO_ADDRESS, symbol=self.native_symbol, decimals=decimals)

    @property
    def usdc(self) -> Token | None:
        return next((token.as_token() for token in self.tokens if token.usdc == "native"), None)

    def token(self, address: str) -> ListedToken | None:
        return next((token for token in self.tokens if token.address == address), None)

    def vault(self, address: str) -> ListedVault | None:
        return next((vault for vault in self.vaults if vault.address == address), None)

    def tx_url(self, tx_hash: str) -> str | None:
        return f"{str(self.explorer).rstrip('/')}/tx/{tx_hash}" if self.explorer else None


def extend(builtin: Chain, change: Chain) -> Chain:
    """The operator's chain over the built-in one: tokens, vaults and contracts add up."""
    tokens = {token.address: token for token in (*builtin.tokens, *change.tokens)}
    # Listing a token again must not blind Wetink to its peg.
    for token in builtin.tokens:
        feed = tokens[token.address].usd_feed or token.usd_feed
        tokens[token.address] = tokens[token.address].model_copy(update={"usd_feed": feed})
    vaults = {vault.address: vault for vault in (*builtin.vaults, *change.vaults)}
    return change.model_copy(
        update={
            "tokens": tuple(tokens.values()),
            "vaults": tuple(vaults.values()),
            "contracts": builtin.contracts | change.contracts,
            "services": builtin.services | change.services,
        }
    )
