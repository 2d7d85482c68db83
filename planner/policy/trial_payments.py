"""A small test amount, offered before a first large payment to someone else."""

from collections.abc import Sequence

from planner import registry
from planner.config.policy_values import USD_DECIMALS
from planner.core.build import Build
from planner.core.intent import Intent
from planner.core.payments import exactly
from planner.core.plan import Plan
from planner.core.warnings import PlanWarning, warning
from planner.policy.receivers import SavedReceiver
from planner.text import decimal
from planner.values import Frozen, Token

LARGE_USD = 1_000 * 10**USD_DECIMALS
TRIAL_USD = 5 * 10**USD_DECIMALS
# Where a receiver's least amount is more than this part of the payment, a test saves too little.
MOST_PART = 4


class Trial(Frozen):
    payee: str
    chain_id: int
    token: Token
    # What is to arrive.
    amount: int

    def request(self, intent: Intent) -> tuple[str, dict[str, str]] | None:
        """The tool and arguments that pay it from where `intent` would. None out of a venue's
        wallet, from which no tool sends an exact amount."""
        if intent.venue_wallet:
            return None
        token, amount = self.token, decimal(self.amount, self.token.decimals)
        route = {"chain": str(intent.chain_id), "receiver": self.payee}
        route |= {"to_chain": str(self.chain_id)} if intent.crosses else {}
        route |= {"from_vault": intent.vaults_passed[0][1]} if intent.vaults_passed else {}
        # An exchange may credit a transfer and not a mint, so the test arrives as the rest will.
        if intent.crosses and not intent.is_route:
            return "prepare_cash_out", route | {"receive": amount}
        named = token.symbol if token.is_native else token.address
        return "prepare_send", route | {"token": named, "amount": amount}

    def note(self, intent: Intent, whose: str) -> PlanWarning:
        """`whose` is the argument by which this server's tools take a wallet."""
        amount = exactly(self.token, self.amount)
        how = f"prepare the same request for {amount}"
        if request := self.request(intent):
            given = request[1] | {whose: intent.owner}
            arguments = ", ".join(f'{name}="{value}"' for name, value in given.items())
            how = f"call {request[0]}({arguments})"
        found = warning(
            "first_payment",
            "info",
            f"Wetink has seen no payment from this wallet to {self.payee} on that network. You can "
            f"send {amount} as a test first, and pay this once the receiver has it.",
            advice=f"Offer that. If the user wants it, {how}. This plan stays open, for its whole "
            "amount.",
        )
        return found.model_copy(update={"about": self.payee}) if len(intent.payees) > 1 else found


def large_payments(
    intent: Intent, build: Build, usd: int | None, saved: Sequence[SavedReceiver]
) -> list[Trial]:
    """A test for each. `usd` is what the whole plan is worth, and without it none is large."""
    ends = (intent.chain_id, intent.last_chain_id)
    if not all(registry.family_of_chain(each).has_payments for each in ends):
        return []
    others = {each for each in intent.payees if not intent.is_own(each)}
    receipts = [it for it in build.payments if it.kind == "receive" and it.party in others]
    whole = sum(each.expected for each in receipts)
    trials = []
    for each in receipts:
        if not usd or not whole or usd * each.expected < LARGE_USD * whole:
            continue
        chain_id = each.chain_id or intent.chain_id
        terms = (it for it in saved if it.is_at(each.party, chain_id) and it.takes(each.token))
        amount = max(_one_digit(TRIAL_USD * whole // usd), 1, *(it.least or 0 for it in terms))
        if amount * MOST_PART <= each.expected:
            trials.append(
                Trial(payee=each.party, chain_id=chain_id, token=each.token, amount=amount)
            )
    return trials


def paid_by(plan: Plan) -> set[tuple[str, int]]:
    """Each address that the chain shows this plan to have paid, with its chain."""
    return {
        (effect.party, effect.chain_id or each.step.chain_id)
        for each in plan.successes
        for effect in each.step.effects
        if effect.kind == "receive" and effect.party in plan.intent.payees
    }


def _one_digit(amount: int) -> int:
    return round(amount, 1 - len(str(amount)))
