"""Saved receivers, and the one rule for every payment to someone other than the owner."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from planner import registry
from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.intent import Intent
from planner.core.payments import exactly, pays_coin
from planner.core.step import Effect
from planner.core.warnings import PlanWarning, warning
from planner.inputs.addresses import family_of, is_ens_name
from planner.inputs.labels import label_key
from planner.text import decimal, timestamp
from planner.values import ZERO_ADDRESS, Frozen, Token

NEW_SECONDS = 24 * 60 * 60
# Wallets show four or five digits at each end. Three match by chance once in 16 million.
END_DIGITS = 3
# Base58 has more letters and no checksum. So many characters, from its two ends together, match by
# chance once in a few million, and they also catch a typing mistake.
END_LETTERS = 5
HOW_TO_SAVE = "Saving one takes a signature from the wallet that pays."
WHERE_TO_SAVE = (
    "Only the user can do that, under Receivers in the console (console_url in wallet_status), or "
    "else with `wetink receivers add`. If this plan's status is halted, prepare it again then."
)
TERMINAL_SAVES = "This wallet cannot sign to save one. Use `wetink receivers add` in a terminal."
THEN_AGAIN = "Only the user can do that. Prepare it again then."
OPERATOR_SAVES = "This server counts only those that its operator saved in a terminal."
PLANTED = "Thieves plant these in a wallet's history"


class SavedReceiver(Frozen):
    label: str
    address: str
    chain_id: int
    # The only token that it takes, and the least of it, in raw units.
    token: Token | None = None
    least: int | None = None
    saved_at: int
    # The wallet that signed for it, and alone trusts it. None for one saved in the terminal.
    wallet: str | None = Field(default=None, exclude_if=lambda wallet: wallet is None)
    # Where that wallet is a contract. At the same address on another chain it may be someone
    # else's, so its word counts only for plans that start on this one.
    signed_on: int | None = Field(default=None, exclude_if=lambda chain_id: chain_id is None)

    def is_called(self, typed: str) -> bool:
        return label_key(self.label) == label_key(typed)

    def is_new(self, now: int) -> bool:
        return now < self.saved_at + NEW_SECONDS

    def takes(self, token: Token | None) -> bool:
        return self.token is None or token is None or self.token.address == token.address

    def is_at(self, address: str, chain_id: int) -> bool:
        return (self.address, self.chain_id) == (address, chain_id)

    @property
    def terms(self) -> str:
        if self.token is None:
            return "any token"
        least = f"at least {decimal(self.least, self.token.decimals)} " if self.least else ""
        return least + self.token.symbol


def overriding(entry: SavedReceiver, saved: Iterable[SavedReceiver]) -> SavedReceiver | None:
    """The terminal's entry that a wallet's would hide, loosen or imitate, and so gives way to."""
    for other in saved if entry.wallet else ():
        same = other.is_called(entry.label) or other.is_at(entry.address, entry.chain_id)
        if other.wallet is None and (same or resembles(entry.address, other.address)):
            return other
    return None


def resembles(address: str, other: str) -> bool:
    if other == address or family_of(other) != family_of(address):
        return False
    if _is_hex(address):
        return _ends(other) == _ends(address)
    one, two = address.lower(), other.lower()
    return _shared(one, two) + _shared(one[::-1], two[::-1]) >= END_LETTERS


def looks_like(address: str) -> str:
    """How a sentence begins that says which address this one `resembles`."""
    return f"{address} starts {'and' if _is_hex(address) else 'or'} ends like"


def linked_lookalike(address: str, linked: Mapping[str, str]) -> str | None:
    """In words. The agent can link any address, so either of the two may be the false one."""
    for other, name in linked.items():
        if resembles(address, other):
            return (
                f'{looks_like(address)} {other}, which is linked as "{name}", but is '
                f"another address. {PLANTED}, and either may be the false one."
            )
    return None


def imitated(
    address: str, owner: str | None, saved: Sequence[SavedReceiver], payees: Iterable[str] = ()
) -> str | None:
    """Which other known address this one matches at both ends, in words."""
    known = dict.fromkeys(payees, "another receiver of this plan")
    if any(each.address == address for each in saved):
        known = {}
    known |= {each.address: f'the saved receiver "{each.label}"' for each in saved}
    if owner:
        known[owner] = "the owner's address"
    for other, name in known.items():
        if resembles(address, other):
            return f"{name}, {other}"
    return None


def traps_on(chain: Chain) -> dict[str, str]:
    """The addresses at which money is lost, each with its name."""
    traps = {ZERO_ADDRESS: "the zero address", chain.multicall: "the Multicall3 contract"}
    traps |= {at: f"the {name} contract" for name, at in chain.contracts.items()}
    traps |= {token.address: f"the {token.symbol} contract" for token in chain.tokens}
    return traps | {vault.address: f"the {vault.symbol} contract" for vault in chain.vaults}


def lost_at(trap: str) -> str:
    return f"The receiver is {trap}. Money sent there is lost."


@dataclass(frozen=True)
class ReceiverRule:
    intent: Intent
    build: Build
    # At least the plan's own chain and each one on which it pays.
    chains: Mapping[int, Chain]
    saved: Sequence[SavedReceiver]
    saved_only: bool
    now: int
    # Addresses that the venues say must not be paid, each with the reason.
    traps: Mapping[str, str] = field(default_factory=dict)
    # The linked wallets' names, by address. They vouch for nothing.
    linked: Mapping[str, str] = field(default_factory=dict)
    # The policy is an operator's, which no caller's own signature may satisfy.
    terminal_only: bool = False

    def warnings(self) -> Iterator[PlanWarning]:
        # The money has left, and stopping its last step would only strand it.
        if all(step.relayed for step in self.build.steps):
            return
        receipts = [effect for effect in self.build.payments if effect.kind == "receive"]
        payees = self.intent.payees
        # Of several payees, one who has been paid no longer matters.
        due = [it.party for it in receipts if it.party in payees] if len(payees) > 1 else payees
        if moved := list(filter(None, map(self._label_moved, due))):
            yield from moved
            return
        # A route may pay one address in two of its legs.
        said: set[tuple[str, str]] = set()
        for effect in receipts:
            if effect.party in self.traps:
                found: PlanWarning | None = _unsafe(self.traps[effect.party])
            elif not self.intent.is_own(effect.party):
                found = self._danger(effect) or self._judge(effect)
            else:
                # A label for the owner's address still says where the money was meant to end up.
                named = self._named(effect) if effect is receipts[-1] else None
                found = self._misfit(named, effect) if named else None
            if found and (effect.party, found.code) not in said:
                said.add((effect.party, found.code))
                yield found.model_copy(update={"about": effect.party}) if len(payees) > 1 else found

    def _name(self, address: str) -> str:
        return self.intent.payees.get(address) or ""

    def _label_moved(self, address: str) -> PlanWarning | None:
        name = self._name(address)
        now = next((each for each in self.saved if each.is_called(name)), None)
        if now is None or now.address == address:
            return None
        message = (
            f'"{now.label}" has been saved again as {now.address}, and this plan still pays its '
            f"old address, {address}."
        )
        return warning("receiver_changed", "halt", message)

    def _what(self, effect: Effect) -> str:
        several = len(self.intent.payees) > 1
        return exactly(effect.token, effect.expected) if several else f"The {effect.token.symbol}"

    def _landing(self, effect: Effect) -> Chain:
        return self.chains[effect.chain_id or self.intent.chain_id]

    def _danger(self, effect: Effect) -> PlanWarning | None:
        traps = traps_on(self.chains[self.intent.chain_id]) | traps_on(self._landing(effect))
        called = (step.call.to for step in self.build.actions if not pays_coin(step))
        traps |= dict.fromkeys(called, "the contract that this plan calls")
        for each in (each for each in self.build.payments if not each.token.is_native):
            traps |= dict.fromkeys(each.ledgers, "a contract of this vault")
            traps[each.token.address] = f"the {each.token.symbol} contract"
        if effect.party in traps:
            return _unsafe(lost_at(traps[effect.party]))
        if original := imitated(effect.party, self.intent.owner, self.saved, self.intent.payees):
            return warning(
                "receiver_lookalike",
                "halt",
                f"{looks_like(effect.party)} {original}, but is another address. "
                f"{PLANTED}: do not copy it from there.",
            )
        return None

    def _named(self, effect: Effect) -> SavedReceiver | None:
        """The label that was asked for, while it still stands for this address."""
        name = self._name(effect.party)
        return next((each for each in self._vouching(effect) if each.is_called(name)), None)

    def _vouching(self, effect: Effect) -> list[SavedReceiver]:
        counted = (each for each in self.saved if not (self.terminal_only and each.wallet))
        return [each for each in counted if each.address == effect.party]

    def _judge(self, effect: Effect) -> PlanWarning | None:
        chain_id = self._landing(effect).id
        saved = self._named(effect) or max(
            self._vouching(effect),
            key=lambda each: (each.chain_id == chain_id, each.takes(effect.token)),
            default=None,
        )
        if saved is None:
            return self._unsaved(effect)
        if (misfit := self._misfit(saved, effect)) or not saved.is_new(self.now):
            return misfit
        return warning(
            "receiver_new",
            "review",
            f'{self._what(effect)} goes to {saved.address}, saved as "{saved.label}" on '
            f"{timestamp(saved.saved_at)}, less than a day ago. Go on only if you saved it "
            "yourself, and check every character: this cannot be undone.",
        )

    def _misfit(self, saved: SavedReceiver, effect: Effect) -> PlanWarning | None:
        who, landing = f'"{saved.label}" ({saved.address})', self._landing(effect)
        if saved.chain_id != landing.id:
            home = self.chains.get(saved.chain_id)
            where = home.name if home else f"chain {saved.chain_id}"
            message = f"{who} is saved for {where}, and this would pay it on {landing.name}."
            return warning("receiver_wrong_chain", "halt", message)
        if saved.token and not saved.takes(effect.token):
            message = (
                f"{who} takes only {saved.token.symbol} ({saved.token.address}), and this would "
                f"pay it {effect.token.symbol} ({effect.token.address})."
            )
            return warning("receiver_wrong_token", "halt", message)
        if saved.least and effect.limit < saved.least:
            least, paid = (decimal(n, effect.token.decimals) for n in (saved.least, effect.limit))
            message = (
                f"{who} takes at least {least} {effect.token.symbol}, and as little as {paid} "
                "may arrive."
            )
            return warning("receiver_below_least", "halt", message)
        return None

    def _unsaved(self, effect: Effect) -> PlanWarning:
        # A label that has since been removed must not vouch for the address.
        name = self._name(effect.party)
        who = f"{effect.party} ({name})" if is_ens_name(name) else effect.party
        landing, unproven = self._landing(effect), ""
        if linked_as := self.linked.get(effect.party):
            unproven = (
                f' It is linked as "{linked_as}", which does not show whose it is: an agent can '
                "link any address under any name."
            )
        if self.saved_only:
            cause = "the policy allows saved receivers only"
        elif landing.id != self.intent.chain_id:
            cause = f"only the owner or a saved receiver can be paid across to {landing.name}"
        else:
            goes = f"{self._what(effect)} goes to {who}, which is not the signing account."
            check = "Check every character: this cannot be undone."
            # A halt would let the agent shut out any address, by linking its lookalike.
            if alike := linked_lookalike(effect.party, self.linked):
                return warning("receiver_lookalike", "review", f"{goes}{unproven} {alike} {check}")
            return warning("receiver_not_owner", "review", f"{goes}{unproven} {check}")
        how, advice = (OPERATOR_SAVES, "") if self.terminal_only else (HOW_TO_SAVE, WHERE_TO_SAVE)
        if advice and not registry.family_of_chain(self.intent.chain_id).checks_messages:
            how, advice = TERMINAL_SAVES, THEN_AGAIN
        message = f"{who} is not a saved receiver, and {cause}.{unproven} {how}"
        return warning("receiver_not_saved", "halt", message, advice=advice)


def _unsafe(reason: str) -> PlanWarning:
    return warning("receiver_unsafe", "halt", reason)


def _shared(one: str, two: str) -> int:
    """How many characters they start with alike."""
    pairs = enumerate(zip(one, two, strict=False))
    return next((at for at, (a, b) in pairs if a != b), len(one))


def _is_hex(address: str) -> bool:
    return address.startswith("0x")


def _ends(address: str) -> tuple[str, str]:
    digits = address.removeprefix("0x").lower()
    return digits[:END_DIGITS], digits[-END_DIGITS:]
