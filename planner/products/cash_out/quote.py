"""Reading both chains for a cash-out, given the steps that are already settled."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build
from planner.core.head import Head
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler, handler_of
from planner.lifecycle.legs import snapshot_legs
from planner.products.cash_out.bridge import Bridge, BridgeFees, BridgeRoute
from planner.products.cash_out.build import finish, only_bridged, summarise, transfer, wrong_token
from planner.products.cash_out.intents import CashOutIntent, Speed
from planner.values import Call, Token


@dataclass(frozen=True)
class UsdcBalances:
    head: Head
    usdc: int
    bridged: dict[Token, int]


async def read_balances(context: Context, intent: CashOutIntent) -> UsdcBalances:
    node = context.node(intent.chain_id)
    lookalikes = [each.as_token() for each in node.chain.tokens if each.usdc == "bridged"]
    reads = {t: Read(t.address, BALANCE_OF, (intent.owner,)) for t in (intent.token, *lookalikes)}
    readings = await read_all(node, reads.values(), intent.owner)
    bridged = {token: readings.get(reads[token]) or 0 for token in lookalikes}
    return UsdcBalances(readings.head, readings[reads[intent.token]], bridged)


async def read_bridge_route(context: Context, intent: CashOutIntent) -> BridgeRoute:
    if not intent.bridges:
        return BridgeRoute(intent.token, {intent.speed: BridgeFees(intent.speed)}, transfer)
    bridge: Bridge = context.venue(intent.venue)
    return await bridge.bridge_route(intent)


def require_speed(quoted: Mapping[Speed, BridgeFees], speed: Speed) -> BridgeFees:
    if speed not in quoted:
        raise WetinkError(
            "speed_unavailable",
            f"Circle quotes no {speed.capitalize()} transfer for this route.",
            f"It quotes: {', '.join(quoted) or 'none'}.",
        )
    return quoted[speed]


class CashOutHandler(IntentHandler[CashOutIntent]):
    async def snapshot(
        self, context: Context, intent: CashOutIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        if any(each.step.handoff or each.step.relayed for each in settled):
            message = "This plan's money has already left, so nothing of it is built again."
            raise WetinkError("plan_settling", message, "Do not send it again: call plan_status.")
        chain = context.chain_of(intent.chain_id)
        if halts := wrong_token(intent):
            halted = Build(summary=summarise(chain, intent), warnings=halts)
            return Snapshot((await read_balances(context, intent)).head, lambda _terms: halted)

        if intent.exit is None:
            return (await _from_wallet(context, intent))(intent)
        legs = (intent.exit, intent.model_copy(update={"exit": None}))
        return _finished(chain, intent, await snapshot_legs(context, legs, settled))

    async def read_unsized(
        self, context: Context, intent: CashOutIntent
    ) -> Callable[[CashOutIntent], Snapshot] | None:
        return None if intent.exit or wrong_token(intent) else await _from_wallet(context, intent)

    async def shortage(
        self,
        context: Context,
        intent: CashOutIntent,
        step: Step,
        before: Sequence[Call],
        block: int,
    ) -> PlanWarning | None:
        if step.leg or intent.exit is None:
            return None
        return await handler_of(intent.exit).shortage(context, intent.exit, step, before, block)


async def _from_wallet(
    context: Context, unsized: CashOutIntent
) -> Callable[[CashOutIntent], Snapshot]:
    balances, bridge_route = await asyncio.gather(
        read_balances(context, unsized), read_bridge_route(context, unsized)
    )
    require_speed(bridge_route.fees_by_speed, unsized.speed)

    def for_size(intent: CashOutIntent) -> Snapshot:
        amount = intent.amount or 0
        send = bridge_route.send(intent, amount, balances.usdc)
        bridged = only_bridged(intent.token, amount, balances.usdc, balances.bridged)
        built = send.model_copy(update={"warnings": (*bridged, *send.warnings)})
        quoted = Snapshot(balances.head, lambda _terms: built)
        return _finished(context.chain_of(intent.chain_id), intent, quoted)

    return for_size


def _finished(chain: Chain, intent: CashOutIntent, quoted: Snapshot) -> Snapshot:
    return Snapshot(quoted.head, lambda terms: finish(chain, intent, quoted.build(terms)))
