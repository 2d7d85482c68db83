"""Pitches and usernames: one post for one signature, and no more claimed than is known."""

import asyncio
from decimal import Decimal

import httpx
import pytest

from planner.venues.pnl.claim_notice import challenge, in_sol
from sandbox.solana.pnl import api
from sandbox.solana.pnl.program import DAY
from tests.planner.venues.pnl.stories import PITCH, fill, hand_in, pass_time, sign
from tests.support.solana import SolanaWallet


async def pitch(agent, **changes):
    return await agent.call("prepare_pitch", **PITCH | changes)


async def username(agent, name="ada_l"):
    return await agent.call("prepare_pnl_username", username=name)


@pytest.fixture
def spoil(monkeypatch):
    """PNL does what it is asked, and its reply is then changed."""

    def spoil(change):
        route = api._route
        monkeypatch.setattr(api, "_route", lambda *asked: change(route(*asked)))

    return spoil


async def test_a_pitch_is_posted_once_and_proven_by_the_chain(agent, pnl, solana, solana_wallet):
    pnl.open_market(solana_wallet.address, name="Seed Swap", tokenSymbol="SEED")
    plan = await pitch(agent)
    assert plan["warnings"] == []
    assert "0.015 SOL for PNL" in plan["details"]["Cost"]
    caller = await agent.caller(plan)
    view = await caller.view()
    assert "Dollar figures" not in dict(view["facts"])
    assert "amounts" not in str(view["drift"])
    opened = await caller.open()
    assert PITCH["description"] in opened["text"]
    forged = await hand_in(caller, SolanaWallet(solana, 2), opened)
    assert (forged.json()["code"], pnl.requests) == ("wrong_signature", [])

    await asyncio.gather(*(hand_in(caller, solana_wallet, opened) for _ in range(3)))
    [(draft, body)] = pnl.drafts.items()
    assert body["payload"] == {
        "name": "Seed Swap",
        "description": PITCH["description"],
        "tokenSymbol": "SEED",
        "category": "Commerce",
        "projectType": "Tool",
        "projectStage": "Idea",
        "teamSize": 1,
        "targetPoolSol": 5,
        "durationDays": 30,
    }
    link = f"{pnl.url}/create?draft={draft}"
    assert (await agent.status(plan))["pitch"]["link"] == link
    assert (await caller.view())["link"]["url"] == link

    pnl.finish_draft(draft, solana.stranger())
    edited = pnl.finish_draft(draft, solana_wallet.address, targetPoolSol=10)
    report = await agent.status(plan)
    assert report["status"] == "settling"
    assert f"founded {edited}, which Wetink cannot match" in report["message"]
    market = pnl.finish_draft(draft, solana_wallet.address)
    pnl.down = True
    report = await agent.status(plan)
    assert (report["status"], report["pitch"]["market"]) == ("confirmed", market)
    assert "does not hold its text" in report["message"]


async def test_one_market_confirms_one_pitch_and_the_other_expires(
    agent, pnl, solana, solana_wallet
):
    plans = [await pitch(agent), await pitch(agent, name="Bike Share", symbol="BIKE")]
    for each in plans:
        await sign(agent, solana_wallet, each)
    pnl.finish_draft(list(pnl.drafts)[1], solana_wallet.address)
    for down, second in ((True, "settling"), (False, "confirmed"), (True, "confirmed")):
        pnl.down = down
        assert [(await agent.status(it))["status"] for it in plans] == ["settling", second]

    pass_time(agent, solana, 2 * DAY)
    solana.node.down = True
    assert (await agent.status(plans[0]))["status"] == "settling"
    solana.node.down = False
    pass_time(agent, solana, 120)
    report = await agent.status(plans[0])
    assert (report["status"], report["pitch"]["link"]) == ("cancelled", None)
    assert "draft expired" in report["message"]


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("{own}.example.org/create?draft=1", "not on its own site"),
        ("{own}@example.org/create", "not on its own site"),
        (None, "It may hold the draft"),
    ],
)
async def test_a_pitch_without_a_good_link_ends(agent, pnl, solana_wallet, spoil, link, said):
    body = {"deepLink": link and link.format(own=pnl.url)}
    spoil(lambda _: httpx.Response(200 if link else 502, json=body))
    report = await sign(agent, solana_wallet, await pitch(agent))
    status = "failed" if link else "unverified"
    assert (report["status"], report["pitch"]["link"], len(pnl.drafts)) == (status, None, 1)
    assert said in report["message"]
    assert "example.org" not in str(report)
    again = [each["message"] for each in (await pitch(agent))["warnings"]]
    assert ["may have just gone through" in each for each in again] == ([] if link else [True])


async def test_bad_text_is_refused_with_its_cause(agent):
    for change, cause in (
        ({"name": " "}, "empty"),
        ({"description": "x" * 2001}, "2,001"),
        ({"description": "a\u202eb"}, "U+202E"),
        ({"symbol": "a b"}, "symbol"),
        ({"target": "0.07"}, "0.08 SOL"),
        ({"category": "Gardening"}, "'DeFi'"),
    ):
        assert cause in (await agent.refused("prepare_pitch", **PITCH | change))["message"]
    error = await agent.refused("prepare_pnl_username", username="a:b")
    assert error["code"] == "invalid_argument"


async def test_pnls_choices_are_taken_in_any_case(agent):
    details = (await pitch(agent, category="defi", kind="SERVICE", stage="mvp"))["details"]
    assert (details["Category"], details["Kind"], details["Stage"]) == ("DeFi", "Service", "MVP")


async def test_a_username_is_claimed_with_a_fresh_nonce(agent, pnl, solana, solana_wallet):
    plan = await username(agent)
    caller = await agent.caller(plan)
    slow = await caller.open()
    assert slow["text"].startswith(f"pnl-set-username:ada_l:{solana_wallet.address}:")
    pass_time(agent, solana, 6 * 60)
    assert (await hand_in(caller, solana_wallet, slow)).json()["code"] == "plan_moved"
    assert pnl.requests == []
    report = await sign(agent, solana_wallet, plan)
    assert (report["status"], pnl.usernames) == ("confirmed", {solana_wallet.address: "ada_l"})


async def test_a_taken_username_and_a_lost_reply(agent, pnl, solana, solana_wallet, spoil):
    pnl.usernames[solana.stranger()] = "ada_l"
    report = await sign(agent, solana_wallet, await username(agent))
    assert report["status"] == "failed"
    assert report["message"].startswith("Another wallet has that username")

    spoil(lambda _: httpx.Response(504))
    report = await sign(agent, solana_wallet, await username(agent, "ada_k"))
    assert "may or may not be yours" in report["message"]
    assert (report["status"], report["steps"][0]["state"]) == ("unverified", "unverified")
    assert (pnl.usernames[solana_wallet.address], len(pnl.requests)) == ("ada_k", 2)


def test_the_challenge_of_a_signed_request_is_the_published_one():
    body = {"voteType": "yes", "txSignature": "s", "marketId": "m", "amountSol": in_sol(50_000_000)}
    assert challenge("complete-vote", body, "1-a") == "pnl-mcp:complete-vote:s:9ba81174b250799b:1-a"
    assert [repr(in_sol(each)) for each in (5 * 10**9, 10**4, 10**5)] == ["5", "0", "0.0001"]


async def test_the_site_is_told_of_a_claim_only_once_it_is_made(agent, pnl, market, solana_wallet):
    vote = await agent.call("prepare_vote", market=market, side="no", amount="1")
    await sign(agent, solana_wallet, vote)
    fill(pnl, market, "no")
    early = await agent.refused("prepare_idea_claim", market=market, mark_claimed=True)
    assert "seen no claim" in early["message"]
    claimed = await sign(
        agent, solana_wallet, await agent.call("prepare_idea_claim", market=market)
    )
    paid = Decimal(claimed["moved"][0]["actual"]["decimal"])

    notice = await agent.call("prepare_idea_claim", market=market, mark_claimed=True)
    assert (await sign(agent, solana_wallet, notice))["status"] == "confirmed"
    (told,) = pnl.marked_claimed.values()
    assert 0 <= paid - told < Decimal("0.0001")
