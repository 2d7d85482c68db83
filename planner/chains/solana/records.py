"""What a Solana node returns, checked at the edge."""

from base64 import b64decode
from typing import Annotated, Generic, TypeVar

from pydantic import BeforeValidator, JsonValue, StringConstraints, model_validator

from planner.chains.solana.parse import ALPHABET
from planner.values import Record

T = TypeVar("T")
Base58 = Annotated[str, StringConstraints(pattern=f"^[{ALPHABET}]*$")]


def _decoded(data: object) -> object:
    return b64decode(str(data[0]), validate=True) if isinstance(data, list) and data else data


class Slot(Record):
    slot: int


class AtSlot(Record, Generic[T]):
    context: Slot
    value: T


class AccountInfo(Record):
    lamports: int
    # The program that it belongs to.
    owner: Base58
    executable: bool
    data: Annotated[bytes, BeforeValidator(_decoded)]

    def u64(self, offset: int) -> int:
        return int.from_bytes(self.data[offset : offset + 8], "little")


class KeyedAccount(Record):
    pubkey: Base58
    account: AccountInfo


class Blockhash(Record):
    blockhash: Base58
    last_valid_block_height: int


class Epoch(Record):
    absolute_slot: int
    block_height: int


class PriorityFee(Record):
    prioritization_fee: int


class SignatureRow(Record):
    signature: Base58
    slot: int
    err: JsonValue = None
    memo: str | None = None


class TokenAmount(Record):
    amount: int


class TokenBalance(Record):
    account_index: int
    mint: Base58
    owner: Base58 | None = None
    ui_token_amount: TokenAmount


class CompiledInstruction(Record):
    program_id_index: int
    accounts: tuple[int, ...]
    data: Base58


class InnerInstructions(Record):
    index: int
    instructions: tuple[CompiledInstruction, ...]


class Outcome(Record):
    """What a simulation and a mined transaction both report. Older nodes simulate without it."""

    err: JsonValue
    fee: int | None = None
    pre_balances: tuple[int, ...] | None = None
    post_balances: tuple[int, ...] | None = None
    pre_token_balances: tuple[TokenBalance, ...] | None = None
    post_token_balances: tuple[TokenBalance, ...] | None = None


class Simulated(Outcome):
    accounts: tuple[AccountInfo | None, ...] | None = None


class LoadedAddresses(Record):
    writable: tuple[Base58, ...] = ()
    readonly: tuple[Base58, ...] = ()


class Meta(Outcome):
    loaded_addresses: LoadedAddresses | None = None
    inner_instructions: tuple[InnerInstructions, ...] | None = None


class Header(Record):
    num_required_signatures: int


class CompiledMessage(Record):
    header: Header
    account_keys: tuple[Base58, ...]
    instructions: tuple[CompiledInstruction, ...]


class Signed(Record):
    signatures: tuple[Base58, ...]
    message: CompiledMessage


class Mined(Record):
    slot: int
    block_time: int | None = None
    transaction: Signed
    meta: Meta

    @model_validator(mode="after")
    def _is_whole(self) -> "Mined":
        inner = (it for each in self.meta.inner_instructions or () for it in each.instructions)
        every = (*self.transaction.message.instructions, *inner)
        indexes = [at for it in every for at in (it.program_id_index, *it.accounts)]
        # The first account pays the fee.
        if not self.transaction.signatures or not {0, *indexes} <= set(range(len(self.keys))):
            raise ValueError("it names an account that it does not have")
        return self

    @property
    def signature(self) -> str:
        return self.transaction.signatures[0]

    @property
    def keys(self) -> tuple[str, ...]:
        """With those from lookup tables, in the order that indexes and balances follow."""
        loaded = self.meta.loaded_addresses or LoadedAddresses()
        return (*self.transaction.message.account_keys, *loaded.writable, *loaded.readonly)

    @property
    def signers(self) -> tuple[str, ...]:
        return self.keys[: self.transaction.message.header.num_required_signatures]
