"""What a Starknet node returns. Hashes are kept padded, however they were sent."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from planner.chains.starknet.felts import Felt, felt
from planner.chains.starknet.parse import padded

Hash = Annotated[str, BeforeValidator(lambda value: padded(felt(value)))]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Block(_Record):
    block_number: int
    block_hash: Hash
    timestamp: int
    status: Literal["ACCEPTED_ON_L2", "ACCEPTED_ON_L1"]
    transactions: tuple[Hash, ...]

    @property
    def number(self) -> int:
        return self.block_number

    @property
    def is_final(self) -> bool:
        """Until Ethereum has its proof, which takes hours, a block can still be replaced."""
        return self.status == "ACCEPTED_ON_L1"


class Event(_Record):
    from_address: Felt
    keys: tuple[Felt, ...]
    data: tuple[Felt, ...]


class EmittedEvent(Event):
    transaction_hash: Hash


class EventsPage(_Record):
    events: tuple[EmittedEvent, ...]
    continuation_token: str | None = None


class Receipt(_Record):
    transaction_hash: Hash
    execution_status: Literal["SUCCEEDED", "REVERTED"]
    finality_status: Literal["PRE_CONFIRMED", "ACCEPTED_ON_L2", "ACCEPTED_ON_L1"]
    block_hash: Hash | None = None
    events: tuple[Event, ...]
    revert_reason: str = ""

    @property
    def is_accepted(self) -> bool:
        """What is only pre-confirmed is in no block yet, and may never be."""
        return self.finality_status != "PRE_CONFIRMED" and self.block_hash is not None

    @property
    def succeeded(self) -> bool:
        return self.execution_status == "SUCCEEDED"
