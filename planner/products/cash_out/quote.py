"""Reading both chains for a cash-out, given the steps that are already settled."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.rpc.multicall import Head, Read, read_all
from planner.context import Context
from planner.core.bridge_fees import BridgeFees
from planner.core.build import Build, Terms
from planner.core.intents.cash_out import CashOutIntent
from planner.core.settlement import Settlement
from planner.errors import WetinkError
from planner.interfaces.venues import Bridge, BridgeRoute, Snapshot
from planner.products.cash_out.build import join, only_bridged, summarise, transfer, wrong_token
from planner.products.vaults.exit_quote import quote_exit
from planner.values import Token


@dataclass(frozen=True)
class Purse:
    head: Head
    usdc: int
    bridged: dict[Token, int]


async def read_purse(context: Context, intent: CashOutIntent) -> Purse:
    node = context.node(intent.chain_id)
    lookalikes = [each.as_token() for each in node.chain.tokens if each.usdc == "bridged"]
    reads = {t: Read(t.address, BALANCE_OF, (intent.owner,)) for t in (intent.token, *lookalikes)}
    readings = await read_all(node, reads.values(), intent.owner)
    bridged = {token: readings.get(reads[token]) or 0 for token in lookalikes}
    return Purse(readings.head, readings[reads[intent.token]], bridged)


async def read_passage(context: Context, intent: CashOutIntent) -> BridgeRoute:
    if not intent.bridges:
        return BridgeRoute(intent.token, {intent.speed: BridgeFees(intent.speed)}, transfer)
    bridge = context.relay_trackers[intent.venue]
    assert isinstance(bridge, Bridge)
    return await bridge.bridge_route(intent)


def require_speed(bridge_route: BridgeRoute, intent: CashOutIntent) -> BridgeFees:
    if intent.speed not in bridge_route.fees_by_speed:
        raise WetinkError(
            "speed_unavailable",
            f"Circle quotes no {intent.speed.capitalize()} transfer for this route.",
            f"It quotes: {', '.join(bridge_route.fees_by_speed) or 'none'}.",
        )
    return bridge_route.fees_by_speed[intent.speed]


async def cash_out_snapshot(
    context: Context, intent: CashOutIntent, settled: Sequence[Settlement]
) -> Snapshot:
    if any(each.step.handoff or each.step.relayed for each in settled):
        message = "This plan's money has already left, so nothing of it is built again."
        raise WetinkError("plan_settling", message, "Do not send it again: call plan_status.")
    chain = context.node(intent.chain_id).chain
    if halts := wrong_token(intent):
        halted = Build(summary=summarise(chain, intent), warnings=halts)
        return Snapshot((await read_purse(context, intent)).head, lambda _terms: halted)

    purse, bridge_route, (leave, carried) = await asyncio.gather(
        read_purse(context, intent),
        read_passage(context, intent),
        _source(context, intent, settled),
    )
    require_speed(bridge_route, intent)
    amount = min(carried, intent.amount or carried)
    send = bridge_route.send(intent, amount, purse.usdc) if amount else None
    if send and intent.exit is None:
        bridged = only_bridged(intent.token, amount, purse.usdc, purse.bridged)
        send = send.model_copy(update={"warnings": (*bridged, *send.warnings)})

    def build(terms: Terms) -> Build:
        return join(chain, intent, leave.build(terms) if leave else None, send, terms)

    return Snapshot(leave.head if leave else purse.head, build)


async def _source(
    context: Context, intent: CashOutIntent, settled: Sequence[Settlement]
) -> tuple[Snapshot | None, int]:
    if intent.exit is None:
        return None, intent.amount or 0
    return await quote_exit(context, intent.exit, settled)
