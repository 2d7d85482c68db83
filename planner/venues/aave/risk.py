"""What could leave a reserve now, who controls the Pool, and its bad debt."""

from collections.abc import Mapping, Sequence

from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.products.vaults.insights import Unknown
from planner.products.vaults.risk import Controller, Known, Liquidity, RiskFacts
from planner.products.vaults.rules import balance_read
from planner.values import ZERO_ADDRESS
from planner.venues.aave import abi, reserves
from planner.venues.aave.health import HALT_UNDER
from planner.venues.aave.loans import loan_of
from planner.venues.aave.reader import Reader, only, reserves_in
from planner.venues.aave.reserves import Reserve

KIND = "Aave V3 reserve"
ROLES = {"owner": abi.OWNER, "access admin": abi.ACL_ADMIN}
POWERS = "The owner can replace Aave's code, and the access admin appoints those who can pause it."
NO_CONTROLLERS = Unknown("Aave did not say who controls it.")
NO_TIMELOCK = Unknown("The Pool has no delay of its own. Any is in the contracts that control it.")
NO_DEFICIT = Unknown("Aave gave no figure. It records bad debt only from version 3.3.")


async def read_liquidity(
    reader: Reader, node: Node, vaults: Sequence[str], holder: str | None
) -> Mapping[str, Liquidity]:
    def ask(look: ReadSet) -> list[Reserve]:
        found = reserves_in(look, vaults)
        for reserve in found:
            look.want(*reserves.cash_reads(reserve))
            if holder:
                look.want(balance_read(reserve.vault, holder))
                loan_of(look, reserve, holder)
        return found

    look, readings = await reader.read(node, ZERO_ADDRESS, ask)
    return {each.vault: _liquidity(look, readings, each, holder) for each in ask(look)}


async def read_facts(reader: Reader, node: Node, vault: str) -> RiskFacts:
    def ask(look: ReadSet) -> dict[str, str | None]:
        provider = look(Read(reserves.pool_of(look.chain), abi.PROVIDER))
        look.want(*(each.ask(abi.DEFICIT) for each in reserves_in(look, [vault])))
        return {role: provider and look(Read(provider, it)) for role, it in ROLES.items()}

    look, readings = await reader.read(node, ZERO_ADDRESS, ask)
    deficit = readings.get(only(reserves_in(look, [vault]), node, vault).ask(abi.DEFICIT))
    named = ask(look)
    controllers = [Controller(role, at) for role, at in named.items() if at and at != ZERO_ADDRESS]
    return RiskFacts(
        kind=KIND,
        controllers=NO_CONTROLLERS if None in named.values() else Known(controllers, note=POWERS),
        timelock_seconds=NO_TIMELOCK,
        bad_debt=NO_DEFICIT if deficit is None else Known(deficit),
    )


def _liquidity(
    look: ReadSet, readings: Readings, reserve: Reserve, holder: str | None
) -> Liquidity:
    """A debtor's part is what Wetink would not halt."""
    cash = reserves.cash(reserve, readings) if reserve.pays_out else 0
    if holder is None or cash is None:
        return Liquidity(cash)
    held, loan = readings.get(balance_read(reserve.vault, holder)), loan_of(look, reserve, holder)
    if held is None or isinstance(loan, Unknown):
        return Liquidity(cash)
    return Liquidity(cash, min(cash, loan.most(HALT_UNDER, held) if loan else held))
