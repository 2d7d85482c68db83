"""Signing a Polymarket plan as the page does, without a browser."""

import json

from tests.support.caller import send

USD = 1_000_000


def signature(chain, typed_data, signer=None):
    return chain.rpc("eth_signTypedData_v4", signer or chain.owner, typed_data)


async def hand_in(caller, opened, signed):
    return await caller.post(
        "submit", attempt=opened["attempt"], secret=opened["secret"], signature=signed
    )


async def sign_next(caller, chain):
    opened = await caller.open()
    if "typed_data" in opened:
        reply = await hand_in(caller, opened, signature(chain, opened["typed_data"]))
        assert reply.status_code == 200, reply.text
    else:
        await caller.answer(opened, hash=send(chain, opened["transaction"]))
    return opened


async def sign(agent, chain, plan, until=None):
    """Signs every step, or those before the step `until`. Returns the plan's caller."""
    assert plan["status"] == "prepared", plan["warnings"]
    caller = await agent.caller(plan)
    while (view := await caller.view())["signable"] and view["next_step"] != (until or ""):
        assert view["next_step"], json.dumps([view["message"], view["problem"], view["warnings"]])
        await sign_next(caller, chain)
    return caller


async def done(agent, chain, tool, **arguments):
    plan = await agent.call(tool, **arguments)
    await sign(agent, chain, plan)
    return await agent.status(plan)


def order(market="rain", outcome="Yes", side="buy", **more):
    return {"market": market, "outcome": outcome, "side": side} | more


def funded(polymarket, dollars=200, kind="deposit"):
    levers, owner = polymarket.levers, polymarket.chain.owner
    wallet = polymarket.deploy_real_safe(owner) if kind == "safe" else levers.deploy_wallet(owner)
    levers.give_cash(wallet, dollars)
    return wallet


async def rest(agent, chain, market="rain", shares=20, price="0.1"):
    """The id of a buy that waits on the book."""
    report = await done(agent, chain, "prepare_order", **order(market, shares=shares, price=price))
    assert report["status"] == "settling", report["message"]
    return report["order"]["order_id"]


def actual(report):
    """What moved, in raw units, less any approval."""
    return [int(each["actual"]["raw"]) for each in report["moved"] if each["kind"] != "allowance"]
