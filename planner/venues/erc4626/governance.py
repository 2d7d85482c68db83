"""Who runs a vault and on what terms, from the chain. Like `liquidity`, over a `ReadSet`."""

from collections.abc import Mapping

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.codec import Function
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.products.vaults.insights import DAY_SECONDS, YEAR_DAYS, FeeRates, Unknown
from planner.products.vaults.risk import UNSTATED, Controller, Known, MakersWarning, RiskFacts
from planner.products.vaults.rules import balance_read
from planner.values import BPS, ZERO_ADDRESS
from planner.venues.erc4626 import abi
from planner.venues.erc4626.kinds import Kind, kind_of

WAD = 10**18
# Shares that are bought for this address can never leave, which is how a loss is made good.
COVER = "0x" + (1).to_bytes(20).hex()
UNANSWERED = Unknown("The vault did not answer.")
NOT_COUNTED = Unknown("It keeps no count: a loss lowers the share price once it is booked.")
ROLES: Mapping[Kind, Mapping[str, Function]] = {
    Kind.METAMORPHO: {"owner": abi.OWNER, "curator": abi.CURATOR, "guardian": abi.GUARDIAN},
    Kind.VAULT_V2: {
        "owner": abi.OWNER,
        "curator": abi.CURATOR,
        "gate on shares that leave": abi.SEND_GATE,
        "gate on who is paid": abi.RECEIVE_GATE,
    },
    Kind.YEARN_V3: {"role manager": abi.ROLE_MANAGER, "manager": abi.MANAGEMENT},
    Kind.OTHER: {"owner": abi.OWNER},
}
ROLE_NOTES = {
    Kind.VAULT_V2: "The owner can replace the curator at once.",
    Kind.YEARN_V3: "It can give its powers to others.",
    Kind.OTHER: "There may be others with power over it, such as to replace its code.",
}


def chain_facts(look: ReadSet, vault: str) -> RiskFacts:
    kind = kind_of(look, vault)
    shut = kind is Kind.YEARN_V3 and look(Read(vault, abi.IS_SHUTDOWN))
    return RiskFacts(
        kind=kind.value,
        controllers=_controllers(look, vault, kind),
        timelock_seconds=_timelock(look, vault, kind),
        bad_debt=_bad_debt(look, vault, kind),
        warnings=Known([MakersWarning("red", "shut down")]) if shut else UNSTATED,
    )


def chain_fees(look: ReadSet, vault: str) -> FeeRates | None:
    kind = kind_of(look, vault)
    rates = None
    if kind is Kind.METAMORPHO and (fee := look(Read(vault, abi.FEE))) is not None:
        rates = _bps(fee), 0
    elif kind is Kind.VAULT_V2:
        gains, each_second = (
            look(Read(vault, it)) for it in (abi.PERFORMANCE_FEE, abi.MANAGEMENT_FEE)
        )
        if None not in (gains, each_second):
            rates = _bps(gains), _bps(each_second * YEAR_DAYS * DAY_SECONDS)
    elif kind is Kind.YEARN_V3:
        rates = _yearn_fees(look, vault)
    return FeeRates(*rates) if rates and max(rates) <= BPS else None


def _yearn_fees(look: ReadSet, vault: str) -> tuple[int, int] | None:
    accountant, own = (look(Read(vault, it)) for it in (abi.ACCOUNTANT, abi.PERFORMANCE_FEE))
    if accountant is None:
        # A single strategy takes its own fee.
        return None if own is None else (own, 0)
    if accountant == ZERO_ADDRESS:
        return 0, 0
    config = look(Read(accountant, abi.VAULT_CONFIG, (vault,)))
    return (config[1], config[0]) if config else None


def _bps(wad: int) -> int:
    return (wad * BPS + WAD // 2) // WAD


def _controllers(look: ReadSet, vault: str, kind: Kind) -> Known[list[Controller]] | Unknown:
    named = {role: look(Read(vault, function)) for role, function in ROLES[kind].items()}
    found = [Controller(role, it) for role, it in named.items() if it not in (None, ZERO_ADDRESS)]
    if not found and kind is Kind.OTHER:
        return Unknown("It names no owner, which does not show that nobody controls it.")
    if not any(named.values()):
        return UNANSWERED
    return Known(found, note=ROLE_NOTES.get(kind) if found else None)


def _timelock(look: ReadSet, vault: str, kind: Kind) -> Known[int] | Unknown:
    if kind is Kind.OTHER:
        return UNSTATED
    if kind is Kind.YEARN_V3:
        return Known(0, note="The vault itself has no delay. Whoever controls it may have one.")
    if kind is Kind.METAMORPHO:
        seconds = look(Read(vault, abi.TIMELOCK))
        note = "Before it can lend to a new market, or lend more to one than its limit."
        return UNANSWERED if seconds is None else Known(seconds, note=note)
    locks = [
        [look(Read(vault, it, (change.selector,))) for it in (abi.TIMELOCK_OF, abi.ABDICATED)]
        for change in abi.WIDENING_CHANGES
    ]
    if any(None in each for each in locks):
        return UNANSWERED
    if delays := [seconds for seconds, given_up in locks if not given_up]:
        return Known(min(delays), note="The shortest, for a new destination or a higher limit.")
    return Unknown("None applies: it can never again add a destination or raise a limit.")


def _bad_debt(look: ReadSet, vault: str, kind: Kind) -> Known[int] | Unknown:
    if kind is Kind.OTHER:
        return UNSTATED
    lost = look(Read(vault, abi.LOST_ASSETS)) if kind is Kind.METAMORPHO else None
    if lost is None:
        return NOT_COUNTED
    shares = look(balance_read(vault, COVER))
    covered = look(Read(vault, erc4626.TO_ASSETS, (shares,))) if shares else 0
    if left := max(0, lost - (covered or 0)):
        return Known(left, note="The share price leaves it out, so the last to leave bear it.")
    return Known(0, note="An earlier loss has been made good." if lost else None)
