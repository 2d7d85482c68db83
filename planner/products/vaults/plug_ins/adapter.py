"""What a plug-in's author writes, and is given. These names are public, as `wetink.plugin`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from typing import Any, ClassVar, Protocol


class Vault(Protocol):
    """One vault, as one block shows it."""

    address: str
    chain_id: int

    async def read(
        self, signature: str, *arguments: object, returns: str = "uint256", at: str | None = None
    ) -> Any:
        """Calls a view function of the vault, or of the contract `at`."""


@dataclass(frozen=True)
class Order:
    """A deposit or a redemption to encode. Amounts are in the token's smallest unit."""

    vault: str
    asset: str
    owner: str
    receiver: str
    # Assets for a deposit, and shares for a redemption.
    amount: int
    # The least that the receiver must get: shares for a deposit, and assets for a redemption.
    minimum: int
    # In seconds since 1970.
    deadline: int


@dataclass(frozen=True)
class VaultCall:
    """The function that the owner's wallet calls."""

    signature: str
    arguments: Sequence[object]
    _: KW_ONLY
    # Whether the contract reverts below `Order.minimum`, and after `Order.deadline`.
    enforces_minimum: bool = False
    enforces_deadline: bool = False


class VaultAdapter(ABC):
    """A kind of vault that takes one ERC-20 token, and is itself the ERC-20 token of its shares."""

    # Revert signatures and strings, each with a clause in plain words.
    errors: ClassVar[Mapping[str, str]] = {}

    @abstractmethod
    async def asset(self, vault: Vault) -> str:
        """The address of the token that it takes."""

    @abstractmethod
    async def total_assets(self, vault: Vault) -> int: ...

    @abstractmethod
    async def to_shares(self, vault: Vault, assets: int) -> int:
        """What a deposit would mint, after fees."""

    @abstractmethod
    async def to_assets(self, vault: Vault, shares: int) -> int:
        """What a redemption would pay, after fees. It is also asked for more shares than exist."""

    @abstractmethod
    def deposit(self, order: Order) -> VaultCall: ...

    @abstractmethod
    def redeem(self, order: Order) -> VaultCall: ...

    async def router(self, vault: Vault) -> str:
        """The contract that both calls go to, and that is approved."""
        return vault.address

    async def is_paused(self, vault: Vault) -> bool:
        return False

    async def apy(self, vault: Vault) -> Decimal | None:
        """In percent a year."""
        return None
