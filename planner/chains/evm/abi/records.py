"""What a node returns, checked at the edge. Hex is lower-case and addresses are checksummed."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic import StringConstraints as Text

from planner.chains.evm.abi.codec import checksum, to_bytes
from planner.values import Call, Record


def _quantity(value: object) -> object:
    return int(value, 16) if isinstance(value, str) else value


Quantity = Annotated[int, BeforeValidator(_quantity)]
Data = Annotated[str, Text(pattern=r"^0x([0-9a-fA-F]{2})*$", to_lower=True)]
Word = Annotated[str, Text(pattern=r"^0x[0-9a-fA-F]{64}$", to_lower=True)]
Account = Annotated[str, AfterValidator(checksum)]


class Log(Record):
    address: Account
    topics: tuple[Word, ...]
    data: Data
    log_index: Quantity = 0
    transaction_hash: Word | None = None
    block_hash: Word | None = None
    block_number: Quantity | None = None

    def word(self, position: int) -> int:
        return int.from_bytes(to_bytes(self.data)[32 * position : 32 * (position + 1)])


class Transaction(Record):
    hash: Word
    sender: Account = Field(alias="from")
    to: Account | None = None
    input: Data = "0x"
    value: Quantity = 0
    nonce: Quantity = 0
    gas: Quantity = 0

    @property
    def call(self) -> Call:
        return Call(to=self.to or "", data=self.input, value=self.value)


class Receipt(Record):
    status: Quantity
    block_number: Quantity
    block_hash: Word
    gas_used: Quantity
    effective_gas_price: Quantity
    # OP-stack chains charge for Ethereum data on top of gas.
    l1_fee: Quantity | None = Field(default=None, alias="l1Fee")
    logs: tuple[Log, ...]

    @property
    def fee(self) -> int:
        return self.gas_used * self.effective_gas_price + (self.l1_fee or 0)


class Block(Record):
    number: Quantity
    hash: Word
    timestamp: Quantity


class FullBlock(Block):
    transactions: tuple[Transaction, ...]


class SimulatedCall(Record):
    status: Quantity
    return_data: Data = "0x"
    gas_used: Quantity
    logs: tuple[Log, ...] | None = None
    error: dict[str, object] | None = None


class SimulatedBlock(Record):
    calls: tuple[SimulatedCall, ...]
