"""Logs held against effects. The same functions serve a simulation and a receipt."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from planner.chains.evm.abi.codec import address_topic, checksum, topic_address
from planner.chains.evm.abi.erc20 import APPROVAL_TOPIC, TRANSFER_TOPIC
from planner.chains.evm.abi.records import Log
from planner.core.step import Effect, LogFilter
from planner.values import MAX_UINT256, ZERO_ADDRESS, Frozen, Token

# Under EIP-7708 it logs each transfer of the chain's own coin, as a token would.
SYSTEM_ADDRESS = checksum("0xfffffffffffffffffffffffffffffffffffffffe")


class Observation(Frozen):
    effect: Effect
    # None for an effect that leaves no log.
    amount: int | None
    log_index: int | None = None
    balance_before: int | None = None
    balance_after: int | None = None
    # The chain shows where the money went, and not whose it was.
    payer_unknown: bool = Field(default=False, exclude_if=lambda unknown: not unknown)

    @property
    def basis(self) -> Literal["observed", "enforced", "unknown"]:
        if self.amount is not None:
            return "observed"
        return "enforced" if self.effect.enforced else "unknown"

    @property
    def happened(self) -> bool:
        """An approval of nothing is a reset; a transfer of nothing is nothing."""
        return self.log_index is not None and (bool(self.amount) or self.effect.kind == "allowance")

    @property
    def breaks_limit(self) -> bool:
        return self.amount is not None and not self.effect.allows(self.amount)

    def describe(self) -> str:
        effect = self.effect
        verb = {"spend": "spent", "receive": "received", "allowance": "approved"}[effect.kind]
        bound = "at least" if effect.kind == "receive" else "at most"
        seen = "an unknown amount" if self.amount is None else show(effect.token, self.amount)
        return f"{seen} {verb}, against {bound} {effect.token.show(effect.limit)}"


def is_unlimited(amount: int) -> bool:
    """Some tokens draw even the largest allowance down."""
    return amount > MAX_UINT256 // 2


def show(token: Token, amount: int) -> str:
    """Wallets offer an "unlimited" approval, which as a number is 72 digits of noise."""
    return f"unlimited {token.symbol}" if is_unlimited(amount) else token.show(amount)


def in_words(effect: Effect, *, exact: bool = True) -> str:
    """Its quote and its limit. Where the two are equal, `exact` leaves out "at least"."""
    pays = effect.kind == "spend"
    expected, limit = (effect.token.show(raw, up=pays) for raw in (effect.expected, effect.limit))
    bound = "at most" if pays else "at least"
    if effect.expected != effect.limit:
        return f"about {expected} ({bound} {limit})"
    return limit if exact else f"{bound} {limit}"


def transfer_from(token: str, sender: str) -> LogFilter:
    return LogFilter(emitter=token, topics=(TRANSFER_TOPIC, address_topic(sender), None))


def transfer_to(token: str, receiver: str) -> LogFilter:
    return LogFilter(emitter=token, topics=(TRANSFER_TOPIC, None, address_topic(receiver)))


def transfer_between(token: str, sender: str, receiver: str) -> LogFilter:
    topics = (TRANSFER_TOPIC, address_topic(sender), address_topic(receiver))
    return LogFilter(emitter=token, topics=topics)


def approval(token: str, owner: str, spender: str) -> LogFilter:
    topics = (APPROVAL_TOPIC, address_topic(owner), address_topic(spender))
    return LogFilter(emitter=token, topics=topics)


def shares_moving(
    token: Token, *, sender: str | None = None, receiver: str | None = None
) -> LogFilter:
    parties = (address_topic(each) if each else None for each in (sender, receiver))
    return LogFilter(emitter=token.address, topics=(None, None, *parties), token_id=token.id)


def spending(token: Token, owner: str, spender: str, amount: int, **details: Any) -> Effect:
    """`details` are `Effect` fields, over those of an exact transfer out of the owner's wallet."""
    witness = None if token.is_native else transfer_from(token.address, owner)
    usual: dict[str, Any] = {"limit": amount, "witness": witness, "ledgers": (token.address,)}
    if token.id:
        usual |= {"witness": shares_moving(token, sender=owner), "ledgers": ()}
    return Effect(kind="spend", token=token, party=spender, expected=amount, **usual | details)


def receiving(token: Token, receiver: str, expected: int, least: int, **details: Any) -> Effect:
    witness = None if token.is_native else transfer_to(token.address, receiver)
    usual: dict[str, Any] = {"limit": least, "witness": witness, "ledgers": (token.address,)}
    if token.id:
        usual |= {"witness": shares_moving(token, receiver=receiver), "ledgers": ()}
    return Effect(kind="receive", token=token, party=receiver, expected=expected, **usual | details)


def witness_in(effect: Effect, logs: Sequence[Log]) -> LogFilter | None:
    """The chain's own coin has a witness only where these logs show that the chain logs it.

    It is never an effect's `witness`, which is searched for and must exist on every chain.
    """
    if effect.token.is_native and any(log.address == SYSTEM_ADDRESS for log in logs):
        return effect.witness or transfer_to(SYSTEM_ADDRESS, effect.party)
    return effect.witness


def telling(observations: Sequence[Observation]) -> list[Observation]:
    """Those that must show in the logs if the step happened."""
    return [each for each in observations if each.amount is not None and not each.effect.is_change]


def observe(effects: Sequence[Effect], logs: Sequence[Log]) -> list[Observation]:
    return [_observe(effect, logs) for effect in effects]


def unnamed(effects: Sequence[Effect], logs: Sequence[Log], owner: str) -> list[str]:
    """The owner's outflows and approvals that no effect names, in words."""
    spends = [effect for effect in effects if effect.kind == "spend"]
    named = [e.witness for e in effects if e.witness and e.kind != "receive"]
    named += [transfer_to(SYSTEM_ADDRESS, e.party) for e in spends if e.token.is_native]
    # Some tokens log an Approval when a spender draws its allowance down.
    named += [approval(e.token.address, owner, e.party) for e in spends]
    # Where another contract's event is the witness, the token still logs its own burn.
    burnt = [e.token.address for e in spends if e.witness and e.witness.emitter != e.token.address]
    named += [transfer_between(token, owner, ZERO_ADDRESS) for token in burnt]
    found = []
    for log in logs:
        if len(log.topics) < 3 or log.topics[1] != address_topic(owner):
            continue
        # An NFT's log has its id as a fourth topic, and no amount.
        if (len(log.topics) == 3 and not log.word(0)) or any(w.matches(log) for w in named):
            continue
        other = topic_address(log.topics[2])
        if log.topics[0] == TRANSFER_TOPIC:
            coin = log.address == SYSTEM_ADDRESS
            what = "the chain's own coin" if coin else f"the token {log.address}"
            found.append(f"a transfer of {what} to {other}")
        elif log.topics[0] == APPROVAL_TOPIC:
            found.append(f"an approval of the token {log.address} to {other}")
    return found


def _observe(effect: Effect, logs: Sequence[Log]) -> Observation:
    if (witness := witness_in(effect, logs)) is None:
        return Observation(effect=effect, amount=None)
    seen = [log for log in logs if witness.matches(log)]
    if effect.kind == "allowance" and seen:
        # Approvals replace one another: in a batch, take the one that this step asked for.
        seen = [next((log for log in seen if witness.amount(log) == effect.limit), seen[0])]
    return Observation(
        effect=effect,
        amount=sum(witness.amount(log) for log in seen),
        log_index=seen[0].log_index if seen else None,
    )
