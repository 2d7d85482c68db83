"""What the signing page is told of a plan. `make lint` checks its JavaScript against these."""

from typing import Any

from planner.core.plan import Status
from planner.core.submission import Link
from planner.core.warnings import PlanWarning
from planner.values import Frozen, Token
from webapp.drift_notes import DriftNote
from webapp.figures import Figure
from webapp.payees import PayeeView
from webapp.receiver_offers import SaveOffer, TrialOffer

# An answer that has no model.
Json = dict[str, object]


class ChainView(Frozen):
    id: int
    name: str
    family: str
    # Outside the EVM, what wallets call the chain.
    network: str | None
    sandbox: bool
    symbol: str
    rpc_urls: list[str]
    explorer: str | None


class StageView(Frozen):
    title: str
    milestone: str
    done: bool
    # Whose word it is.
    by: str


class MessageView(Frozen):
    # Plain text has no hashes.
    domain_hash: str | None
    message_hash: str | None
    text: str | None


class StepView(Frozen):
    id: str
    title: str
    leg: int
    chain_id: int
    chain_name: str
    family: str
    is_approval: bool
    state: str
    by_service: bool
    milestone: str | None
    stages: list[StageView]
    # In a route: what it pays, and on which chain.
    result: str | None
    hash: str | None
    url: str | None
    decoded: tuple[str, ...]
    to: str
    value: str
    # These two are the EVM's. Another family's request is in `parts`: its fields, under headings.
    selector: str | None
    data: str | None
    parts: dict[str, list[tuple[str, str]]]
    message: MessageView | None
    # What its wallet must be able to do, where not every wallet of the family can.
    method: str | None
    # Those of its tokens of which only the wallet knows the balance.
    private_tokens: list[Token]


class CosigningView(Frozen):
    summary: str
    file: dict[str, Any] | None


class AttemptView(Frozen):
    id: str
    release_key: str
    hints: list[str]
    moves_money: bool
    dated: bool
    is_message: bool
    filed: bool
    seen_hash: str | None
    missing: bool
    lapses_at: str
    cosigning: CosigningView | None


class SafeView(Frozen):
    threshold: int


class PlanView(Frozen):
    plan_id: str
    status: Status
    signable: bool
    watched: bool
    final: bool
    title: str
    action: str
    is_route: bool
    verb: str
    quote_seconds: int | None
    message: str
    standing: str
    verdict: str | None
    # Where the person goes on, on the venue's own site.
    link: Link | None
    # The verdict is no good news, whatever the status.
    amiss: bool
    broken_promise: str | None
    whereabouts: str | None
    in_wallet: bool
    problem: str | None
    doubt: str | None
    outstanding: str | None
    moved_money: bool
    # A bridge or a venue is at work, and there is more to sign after that.
    signs_later: bool
    # A service has failed to deliver the money, and there is nothing to sign about it.
    stalled: bool
    may_have_moved: bool
    chain: ChainView
    # Of the chain families that it touches.
    cautions: list[str]
    owner: str
    # Its name, when several wallets are linked.
    owner_name: str | None = None
    receiver: str
    wallet: str | None
    receiver_name: str | None
    receiver_role: str | None
    payees: list[PayeeView]
    # How many of them are paid, once any is.
    tally: str | None
    save_offers: list[SaveOffer]
    trial_offers: list[TrialOffer]
    expires_at: str
    figures: list[Figure]
    drift: DriftNote | None
    fees: list[tuple[str, str]]
    warnings: list[PlanWarning]
    facts: list[tuple[str, str]]
    steps: list[StepView]
    attempts: list[AttemptView]
    lapsed: bool
    unproven: bool
    used_nonce: int | None
    safe: SafeView | None
    next_step: str | None
    # The same seal, by its meaning: bounds to sign within, or bounds to say yes to first.
    terms: str | None
    offer: str | None
