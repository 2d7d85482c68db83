"""Calls that a trading wallet is to make, as steps that its owner can sign.

A deposit wallet runs a signed batch, which the relayer sends. A Safe is called by its owner.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.codec import address_topic, to_bytes, to_hex
from planner.chains.evm.abi.erc20 import APPROVE
from planner.chains.evm.abi.erc1155 import OPERATOR_TOPIC, SET_OPERATOR
from planner.chains.evm.accounts.safe import EXEC
from planner.core.build import Terms
from planner.core.effects import approval
from planner.core.step import Effect, LogFilter, SignatureRequest, Step
from planner.core.warnings import PlanWarning, warning
from planner.values import MAX_UINT256, ZERO_ADDRESS, Call, Token
from planner.venues.polymarket.account import Account
from planner.venues.polymarket.api.credentials import sign_in_message
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.contracts import DECIMALS

SIGN_IN = "sign_in"
SIGNS_IN = (
    "One signature signs in to Polymarket. Wetink keeps the credentials that it gives: they can "
    "read and cancel your orders, and can neither sign one nor move money."
)


@dataclass(frozen=True)
class Act:
    call: Call
    words: str
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class StepBuilder:
    account: Account
    terms: Terms
    # By Polymarket's clock.
    now: int
    # The deposit wallet's next.
    nonce: int = 0
    # Whether the operator's own key gets batches relayed.
    has_relayer_key: bool = False

    def sign_in(self, *, deploys: bool = False) -> Step:
        account = self.account
        data = sign_in_message(account.contracts.chain.id, account.owner, self.now)
        words = [SIGNS_IN]
        if deploys:
            words.append(f"Polymarket then creates your trading wallet, {account.wallet.address}.")
        return Step(
            id=SIGN_IN,
            chain_id=account.contracts.chain.id,
            call=Call(to=ZERO_ADDRESS, data="0x"),
            message=SignatureRequest(data=data, reference=SIGN_IN, secret=True),
            title="Create the wallet" if deploys else "Sign in",
            decoded=tuple(words),
            deadline=self.terms.deadline,
            effects=(),
            is_approval=True,
        )

    def before_relaying(self) -> list[Step]:
        relayed = self.account.wallet.kind == "deposit" and not self.has_relayer_key
        return [self.sign_in()] if relayed and not self.account.signed_in else []

    def approvals(self, acts: Sequence[Act]) -> list[Step]:
        if self.account.wallet.kind == "deposit":
            return [self._batch("approve", "Approve", acts, is_approval=True)] if acts else []
        # Named for its spender, so that it keeps its id when another drops out.
        return [
            self._by_safe(f"approve_{act.effects[0].party}", "Approve", act, is_approval=True)
            for act in acts
        ]

    def action(self, step_id: str, title: str, act: Act, draws: Effect | None = None) -> list[Step]:
        """`draws` is pUSD that the call's target takes, which is approved exactly."""
        grant = [] if draws is None else [self.allow(draws.party, draws.limit)]
        if self.account.wallet.kind == "deposit":
            # Used up within the batch, it is no effect of it.
            passing = [Act(each.call, each.words, ()) for each in grant]
            return [self._batch(step_id, title, [*passing, act], is_approval=False)]
        if draws and self.account.allowance(draws.party) >= draws.limit:
            grant = []
        return [*self.approvals(grant), self._by_safe(step_id, title, act, is_approval=False)]

    def allow(self, spender: str, amount: int) -> Act:
        pusd = self.account.contracts.pusd
        size = "any amount of pUSD" if amount == MAX_UINT256 else pusd.show(amount, up=True)
        witness = approval(pusd.address, self.account.wallet.address, spender)
        return Act(
            Call(to=pusd.address, data=to_hex(APPROVE.encode(spender, amount))),
            f"Allow {spender} to take {size} from the trading wallet.",
            (_allowance(pusd, spender, amount, witness),),
        )

    def operators(self, ledger: str, spenders: Sequence[str]) -> list[Act]:
        shares = Token(address=ledger, symbol="shares", decimals=DECIMALS)
        holder = address_topic(self.account.wallet.address)
        acts = []
        for spender in (it for it in spenders if not self.account.is_operator(ledger, it)):
            witness = LogFilter(
                emitter=ledger, topics=(OPERATOR_TOPIC, holder, address_topic(spender))
            )
            call = Call(to=ledger, data=to_hex(SET_OPERATOR.encode(spender, True)))
            words = f"Allow {spender} to move any of the trading wallet's shares in {ledger}."
            acts.append(Act(call, words, (_allowance(shares, spender, MAX_UINT256, witness),)))
        return acts

    def _batch(self, step_id: str, title: str, acts: Sequence[Act], *, is_approval: bool) -> Step:
        wallet, chain_id = self.account.wallet.address, self.account.contracts.chain.id
        calls = tuple(act.call for act in acts)
        # Polymarket's own client gives ten minutes, but it has no person to wait for.
        due = self.terms.deadline_by(self.terms.deadline)
        data = messages.batch(chain_id, wallet, self.nonce, due, calls)
        return Step(
            id=step_id,
            chain_id=chain_id,
            call=Call(to=wallet, data="0x"),
            message=SignatureRequest(data=data, reference=to_hex(data.digest), calls=calls),
            actor=wallet,
            title=title,
            decoded=tuple(act.words for act in acts),
            deadline=due,
            effects=tuple(effect for act in acts for effect in act.effects),
            is_approval=is_approval,
        )

    def _by_safe(self, step_id: str, title: str, act: Act, *, is_approval: bool) -> Step:
        safe, call = self.account.wallet.address, act.call
        # A Safe takes a signature of type 1 as given when that owner is the one who calls it.
        by_caller = to_bytes(address_topic(self.account.owner)) + bytes(32) + b"\x01"
        no_refund = (0, 0, 0, ZERO_ADDRESS, ZERO_ADDRESS)
        data = EXEC.encode(call.to, 0, to_bytes(call.data), 0, *no_refund, by_caller)
        return Step(
            id=step_id,
            chain_id=self.account.contracts.chain.id,
            call=Call(to=safe, data=to_hex(data)),
            actor=safe,
            title=title,
            decoded=(f"Have your Safe call {call.to}.", act.words),
            effects=act.effects,
            is_approval=is_approval,
        )


def unlimited(acts: Sequence[Act]) -> list[PlanWarning]:
    open_ended = [e for act in acts for e in act.effects if e.limit == MAX_UINT256]
    if not open_ended:
        return []
    what = open_ended[0].token.symbol
    cause = "Shares can be approved only all at once"
    if what == "pUSD":
        cause = "Polymarket takes no smaller approval"
    spenders = " and ".join(each.party for each in open_ended)
    message = (
        f"This lets Polymarket's contract{'s' * (len(open_ended) > 1)} at {spenders} take any "
        f"amount of the trading wallet's {what}, now and later. {cause}. Your own wallet is not "
        "affected."
    )
    return [warning("unlimited_approval", "review", message)]


def _allowance(token: Token, spender: str, amount: int, witness: LogFilter) -> Effect:
    return Effect(
        kind="allowance", token=token, party=spender, limit=amount, expected=amount, witness=witness
    )
