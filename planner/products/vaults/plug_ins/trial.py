"""Dry runs that hold a plug-in to what it says of its contract, before anyone relies on it."""

import asyncio
from dataclasses import replace

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.rpc.simulate import CallResults, simulate
from planner.core.build import Terms
from planner.core.effects import observe
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.plug_ins.adapter import Order
from planner.products.vaults.plug_ins.build import Quote, build, encoded, order_of
from planner.products.vaults.plug_ins.loading import PlugInError
from planner.products.vaults.plug_ins.reads import PinnedVault
from planner.values import Call, more

# Interest and rounding may put a payout a little over its quote. The cap goes by the quote.
MOST_OVER_QUOTE_BPS = 100
TRIAL_SECONDS = 600


async def try_call(vault: PinnedVault, quote: Quote, intent: VaultIntent) -> None:
    """A call that reverts as it stands proves nothing, and the plan's own dry run halts it."""
    terms = Terms(vault.head.now + TRIAL_SECONDS)
    if not (steps := build(vault, quote, intent, terms).steps):
        return
    *approvals, step = steps
    spend, receive = step.effects
    order = order_of(intent, spend.expected, receive.limit, terms)
    impossible = {}
    if receive.enforced:
        impossible["minimum"] = replace(order, minimum=2 * receive.expected + 1)
    if step.deadline:
        impossible["deadline"] = replace(order, deadline=vault.head.timestamp - 1)

    async def run(tried: Order) -> CallResults:
        data = encoded(vault, tried, deposits=intent.action == "deposit")[2]
        call = Call(to=quote.router, data=to_hex(data))
        calls = [(intent.owner, each) for each in (*(it.call for it in approvals), call)]
        return await simulate(vault.node, calls, vault.head.number)

    honest, *runs = await asyncio.gather(*map(run, [order, *impossible.values()]))
    paid = observe([receive], honest.logs[-1])[0].amount if honest.logs else None
    if paid and paid > more(receive.expected, MOST_OVER_QUOTE_BPS) + 1:
        show = receive.token.show
        fault = f"quoted {show(receive.expected)}, but a dry run paid {show(paid)}"
        raise PlugInError(vault.name, fault)
    for name, result in zip(impossible, runs, strict=True):
        if result.status == "passed":
            fault = (
                f"sets enforces_{name}, but in a dry run the contract took a call whose {name} "
                "could not be met. The arguments may be in the wrong order"
            )
            raise PlugInError(vault.name, fault)
