"""What a step asks of Solana: its instructions, and where in the balances each effect shows."""

from collections.abc import Sequence

from pydantic import Field, JsonValue

from planner.core.step import Step, call_for
from planner.values import Call, Frozen


class AccountRef(Frozen):
    address: str
    writable: bool = False
    signer: bool = False


class Instruction(Frozen):
    program: str
    accounts: tuple[AccountRef, ...] = ()
    # In hex.
    data: str


class Counter(Frozen):
    """A u64 in an account's data, for what is counted there and is no token."""

    account: str
    offset: int
    before: int


class Request(Frozen):
    """The last instruction is the one that matters, and the others make way for it."""

    instructions: tuple[Instruction, ...]
    # By `Effect.key`, for SOL: the accounts that gain what is spent, or lose what is received.
    # An effect that is not here is what its own party gains.
    lamports: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    counters: dict[str, Counter] = Field(default_factory=dict)
    # The accounts that it opens if need be, each with the rent that the signer is expected to pay.
    rent: dict[str, int] = Field(default_factory=dict)

    @property
    def call(self) -> Call:
        """For `Step.call`."""
        listed: list[JsonValue] = [each.model_dump(mode="json") for each in self.instructions]
        return call_for(self.instructions[-1].program, listed)

    @property
    def stored(self) -> dict[str, JsonValue]:
        """For `Step.request`."""
        return self.model_dump(mode="json", exclude_defaults=True)


def request_of(step: Step) -> Request:
    return Request.model_validate(step.request)


def instruction(program: str, data: bytes, accounts: Sequence[AccountRef] = ()) -> Instruction:
    return Instruction(program=program, accounts=tuple(accounts), data=data.hex())


def reads(address: str) -> AccountRef:
    return AccountRef(address=address)


def writes(address: str) -> AccountRef:
    return AccountRef(address=address, writable=True)


def signs(address: str) -> AccountRef:
    return AccountRef(address=address, writable=True, signer=True)
