"""A step of a plan: one call or one message to sign, and the effects that it must have."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import Field, JsonValue
from pydantic_core import to_json

from planner.chains.evm.abi.erc1155 import OPERATOR_TOPIC, transferred
from planner.chains.evm.abi.records import Log
from planner.chains.evm.abi.typed_data import TypedData
from planner.values import MAX_UINT256, Call, Frozen, Token

# The limit of each payment and receipt, by `Effect.key`.
Bounds = Mapping[str, int]
EffectKind = Literal["spend", "receive", "allowance"]


def effect_key(
    kind: EffectKind,
    token: Token,
    chain_id: int | None = None,
    spender: str | None = None,
    origin: str | None = None,
) -> str:
    """What names an effect in every rebuild. `chain_id` is for another chain than the plan's."""
    party, chain = f":{spender}" if spender else "", f"@{chain_id}" if chain_id else ""
    return f"{kind}:{token.key}{party}{chain}" + (f"<{origin}" if origin else "")


class LogFilter(Frozen):
    """The logs that show an effect. None matches any topic."""

    emitter: str
    topics: tuple[str | None, ...]
    # In an ERC-1155 ledger, the token whose transfers count.
    token_id: str | None = None
    # Which word of the data is the amount.
    word: int = Field(default=0, exclude_if=lambda word: word == 0)

    def amount(self, log: Log) -> int:
        if self.token_id is not None:
            return sum(amount for each, amount in transferred(log) if each == int(self.token_id))
        amount = log.word(self.word)
        return MAX_UINT256 * bool(amount) if self.topics[0] == OPERATOR_TOPIC else amount

    def matches(self, log: Log) -> bool:
        return (
            log.address == self.emitter
            and len(log.topics) == len(self.topics)
            and all(
                want in (None, have) for want, have in zip(self.topics, log.topics, strict=True)
            )
            and (self.token_id is None or self.amount(log) > 0)
        )


class Effect(Frozen):
    kind: EffectKind
    token: Token
    # Who draws a spend, gets a receipt or is given an allowance.
    party: str
    # The most that is spent or allowed, or the least that is received.
    limit: int
    expected: int
    # False for what the person does not agree a limit on: change that comes back from a swap, and
    # money that only passes through the wallet on its way between two steps.
    bounded: bool = True
    # Whether a contract reverts rather than break the limit.
    enforced: bool = True
    # It is exchanged one for one, so no price can move. Its limit is only room for rounding, or
    # for the interest that a whole balance earns until it is mined.
    at_par: bool = Field(default=False, exclude_if=lambda at_par: not at_par)
    witness: LogFilter | None
    # The contracts whose `balanceOf` add up to what someone holds: staked shares are in two.
    ledgers: tuple[str, ...] = ()
    # What the owner had to spend when this was built, or the allowance that this one replaces.
    available: int | None = None
    # It comes out of a balance that only the wallet can read.
    private: bool = Field(default=False, exclude_if=lambda private: not private)
    note: str | None = None
    # Set when it happens on another chain than the plan's own.
    chain_id: int | None = None
    # On an order book: the amount at the price of the last level taken, which the limit must allow.
    worst: int | None = None
    # The part of a payment that is a fee, and that can rise when the price gets better.
    fee: int = 0
    # What tells it from another step's like effect: the contract that it comes from, or its payee.
    origin: str | None = None

    @property
    def needed(self) -> int:
        return self.expected if self.worst is None else self.worst

    @property
    def key(self) -> str:
        spender = self.party if self.kind == "allowance" else None
        return effect_key(self.kind, self.token, self.chain_id, spender, self.origin)

    @property
    def is_change(self) -> bool:
        return self.kind == "receive" and not self.bounded

    def allows(self, amount: int, limit: int | None = None) -> bool:
        limit = self.limit if limit is None else limit
        return amount >= limit if self.kind == "receive" else amount <= limit


class Handoff(Frozen):
    """The step that someone else is to send once this one is mined."""

    step_id: str
    # Its chain's height when this step was built. It cannot be in that block or before.
    after_block: int
    # How long it usually takes.
    seconds: int = 0
    # A call, with its sender, by which a dry run can put the money on that chain.
    arrival: tuple[str, Call] | None = None
    # No service sends it, so it is the owner's to sign.
    by_hand: bool = Field(default=False, exclude_if=lambda by_hand: not by_hand)
    # What the venue needs in order to follow it, which only it reads.
    notes: dict[str, JsonValue] = Field(default_factory=dict, exclude_if=lambda notes: not notes)


class SignatureRequest(Frozen):
    """What the owner signs, and Wetink then posts to the venue, once."""

    # Outside the EVM it is text, which the wallet shows and signs as it is.
    data: TypedData | str
    # What the venue and the chain will know it by. It is worked out before anything is posted.
    reference: str
    # What the step's actor runs on the strength of it.
    calls: tuple[Call, ...] = ()
    # The signature is itself a credential, so the agent is not shown what to ask for.
    secret: bool = False
    # It has no calls until it is signed, and the venue checks it then.
    checked_when_signed: bool = Field(default=False, exclude_if=lambda checked: not checked)
    # What the venue needs in order to post it, which only it reads.
    notes: dict[str, JsonValue] = Field(default_factory=dict, exclude_if=lambda notes: not notes)

    @property
    def typed_data(self) -> TypedData:
        assert isinstance(self.data, TypedData)
        return self.data


class Step(Frozen):
    # The same in every rebuild of a plan.
    id: str
    chain_id: int
    # With a `message` nothing is sent: this only names the contract that checks the signature.
    call: Call
    message: SignatureRequest | None = None
    # Outside the EVM: what is to be sent, which only the chain's family reads. It becomes a
    # transaction when a wallet is asked, and `call` only names it. See `call_for`.
    request: dict[str, JsonValue] | None = Field(default=None, exclude_if=lambda it: it is None)
    # The owner's wallet at the venue, when it is that wallet's tokens which move.
    actor: str | None = None
    # Set on a plain transfer that is one of the plan's payments.
    payee: str | None = None
    title: str
    # One sentence for each inner call, decoded from `call` itself.
    decoded: tuple[str, ...]
    # The block time after which the call can only revert.
    deadline: int | None = None
    effects: tuple[Effect, ...]
    # It only makes way for a later step, and drops out when that no longer needs it.
    is_approval: bool = False
    # A later leg is built from what the leg before it really paid, so it is provisional until then.
    leg: int = 0
    handoff: Handoff | None = None
    # Anyone may send it, and it can happen only once. A service does, unless it fails to.
    relayed: bool = False
    # The wallet hands it to a relayer, who pays the network fee.
    sponsored: bool = Field(default=False, exclude_if=lambda sponsored: not sponsored)
    # On a journey: the word for having done it, and the title and word of each stage before it
    # that no transaction shows.
    milestone: str | None = None
    stages: tuple[tuple[str, str], ...] = ()

    @property
    def kind(self) -> Literal["transaction", "typed_data", "message"]:
        if self.message is None:
            return "transaction"
        return "message" if isinstance(self.message.data, str) else "typed_data"

    @property
    def needs_gas(self) -> bool:
        return not (self.message or self.sponsored)

    @property
    def has_calldata(self) -> bool:
        """Whether `call` could be sent as it is, with no signing page."""
        return not (self.message or self.request)

    def runs(self, owner: str) -> list[tuple[str, Call]]:
        """Each call that it puts on the chain, with its sender. An order has none of its own."""
        if self.message:
            return [(self.actor or owner, call) for call in self.message.calls]
        return [(owner, self.call)]


def call_for(contract: str, request: JsonValue) -> Call:
    """Two of these are equal when the requests are."""
    return Call(to=contract, data="0x" + hashlib.sha256(to_json(request)).hexdigest())


def effects_of(steps: Iterable[Step]) -> list[Effect]:
    return [effect for step in steps for effect in step.effects]
