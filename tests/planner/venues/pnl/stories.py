"""What a person does with PNL's plans, without a browser."""

from base64 import b64decode

from sandbox.solana.pnl.accounts import TREASURY

PITCH = {
    "name": "Seed Swap",
    "description": "Gardeners trade seeds by post.\n\nNo money changes hands.",
    "symbol": "seed",
    "category": "Commerce",
}


def worked_market(pnl):
    """The vault's rent is part of what winners share, and the example has Solana's first rate."""
    pnl.chain.set_rent_rate(6_960)
    pnl.chain.fund(TREASURY, 10**7)
    return pnl.open_market(name="Tool Library")


async def vote(agent, market, side="yes", amount="1", **more):
    return await agent.call("prepare_vote", market=market, side=side, amount=amount, **more)


async def claim(agent, market, **more):
    return await agent.call("prepare_idea_claim", market=market, **more)


async def sign(agent, wallet, plan, meanwhile=lambda: None):
    """The plan's report. `meanwhile` happens while the wallet shows its prompt."""
    caller = await agent.caller(plan)
    opened = await caller.open()
    meanwhile()
    if "text" in opened:
        await hand_in(caller, wallet, opened)
    else:
        await caller.answer(opened, hash=wallet.send(b64decode(opened["request"]["transaction"])))
    return await agent.status(plan)


async def hand_in(caller, wallet, opened):
    signature = "0x" + bytes(wallet.sign_message(opened["text"])).hex()
    return await caller.post(
        "submit", attempt=opened["attempt"], secret=opened["secret"], signature=signature
    )


def halt(plan):
    assert plan["status"] == "halted", plan["summary"]
    return plan["warnings"][0]


def moved(report):
    return [int(each["actual"]["raw"]) for each in report["moved"]]


def pass_time(agent, solana, seconds):
    solana.pass_time(seconds)
    agent.clock.ahead += seconds


def fill(pnl, market, side):
    """Strangers make that side win."""
    pnl.vote(market, pnl.chain.stranger(f"whale for {side}"), side, 10 * 10**9)
    pnl.expire(market)
    pnl.resolve(market)
