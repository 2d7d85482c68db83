"""What a payment's page offers about its receivers: to save one, and to send one a test first."""

from collections.abc import Sequence

from planner import registry
from planner.config.settings import Settings
from planner.core.build import Draft
from planner.core.payments import exactly
from planner.core.plan import Plan
from planner.policy.inputs import trials_of
from planner.policy.receivers import SavedReceiver
from planner.values import Frozen

# What the receiver rule says of an address whose only fault is that it is not saved.
UNSAVED = {
    ("receiver_not_owner", "review"),
    ("receiver_lookalike", "review"),
    ("receiver_not_saved", "halt"),
}


class SaveOffer(Frozen):
    address: str
    chain_id: int
    chain_name: str
    # Its label, if it has been saved since the plan was prepared.
    saved_as: str | None


class TrialOffer(Frozen):
    address: str
    amount: str
    # Whether the page can draft it. If not, the agent can.
    drafts: bool


def save_offers(
    plan: Plan,
    draft: Draft | None,
    saved: Sequence[SavedReceiver],
    settings: Settings,
) -> list[SaveOffer]:
    """`draft` is today's, if there is one."""
    operators = settings.policy.saved_receivers_only and not settings.links_wallets
    if operators or settings.anonymous or plan.status in ("cancelled", "expired", "failed"):
        return []
    if not registry.family_of_chain(plan.intent.chain_id).checks_messages:
        return []
    said = [*plan.baseline.warnings, *(draft.warnings if draft else filter(None, [plan.obstacle]))]
    about = [
        (it, it.about or plan.intent.receiver) for it in said if it.code.startswith("receiver_")
    ]
    unsaved = {payee for it, payee in about if (it.code, it.level) in UNSAVED}
    unsaved -= {
        payee for it, payee in about if it.level == "halt" and it.code != "receiver_not_saved"
    }
    chain = settings.known_chains.get(plan.intent.last_chain_id)
    return [
        SaveOffer(
            address=payee,
            chain_id=chain.id,
            chain_name=chain.name,
            saved_as=next((each.label for each in saved if each.is_at(payee, chain.id)), None),
        )
        for payee in plan.intent.payees
        if chain and payee in unsaved
    ]


def outdated_halt(plan: Plan, offers: Sequence[SaveOffer]) -> str | None:
    """In place of a halt's own words, once the receiver that they call unsaved has been saved."""
    halted = plan.status == "halted" and plan.baseline.warnings[0].code == "receiver_not_saved"
    if halted and offers and all(each.saved_as for each in offers):
        return "When it was drafted, its receiver had not been saved."
    return None


def trial_offers(plan: Plan, draft: Draft | None) -> list[TrialOffer]:
    if draft is None or plan.moved_money or plan.waiting:
        return []
    return [
        TrialOffer(
            address=each.payee,
            amount=exactly(each.token, each.amount),
            drafts=each.request(plan.intent) is not None,
        )
        for each in trials_of(draft)
    ]
