"""Votes and claims, from the tool to the balances, against the stand-in program."""

import subprocess
import sys
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

import pytest

from planner.chains.solana.programs import derived, key_bytes
from planner.venues.pnl import accounts, payouts, program
from sandbox.solana.addresses import TOKEN_2022
from sandbox.solana.chain import SOL
from sandbox.solana.pnl.accounts import PNL
from tests.planner.venues.pnl.stories import claim, fill, halt, moved, sign, vote, worked_market
from tests.support.groups import grouped, not_grouped
from tests.support.stories import codes

ROOT = Path(__file__).parents[4]
FEE = 5_000 + 2_000


def test_addresses_and_tags_are_the_published_ones():
    pnl, wallet = program.Program(str(PNL)), "AKnL4NNf3DGWZJS6cPknBuEGnVsV4A4m5tgebLHaRSZ9"
    market = derived(pnl.address, b"market", key_bytes(wallet), sha256(b"test").digest())
    assert (market, pnl.vault(market), pnl.position(market, wallet), pnl.treasury) == (
        "E1PWcFuH9NJLLNXADix53xfaYCTvcPSt612BhACVvUrR",
        "EMjrWd7MEMgoZ4n19wzb6eyK1sour5hdFGhtLrr51Mgg",
        "CMK3cY4mzo2Hm3Z4BFEvL6LBD3axXD338t3wpS13FPid",
        "H1QAk6FMogmedCFY5YH5PK214fFDkFQuLPaE96RGQxFs",
    )
    tags = {
        "global:buy_yes": program.BUY["yes"],
        "global:buy_no": program.BUY["no"],
        "global:claim_rewards": program.CLAIM_REWARDS,
        "account:Market": accounts.MARKET_TAG,
        "account:Position": accounts.POSITION_TAG,
        "account:Treasury": accounts.TREASURY_TAG,
    }
    assert tags == {name: sha256(name.encode()).digest()[:8] for name in tags}


def test_the_product_cannot_close_a_position():
    forbidden = ("close_position", sha256(b"global:close_position").hexdigest()[:16])
    folders = ("planner", "webapp", "wetink", "static")
    files = [it for folder in folders for it in (ROOT / folder).rglob("*.*") if it.is_file()]
    assert Path(program.__file__) in files
    assert [it for it in files if any(word.encode() in it.read_bytes() for word in forbidden)] == []


def test_while_it_is_off_only_its_light_modules_load(tmp_path):
    (config := tmp_path / "config.toml").write_text('state_dir = "state"\nmode = "write"')
    script = f"""
import sys
from planner.config.settings import load_settings
from planner.context import Context
from planner.core.intent import classes_by_action
from planner.toolkit.tool_context import ToolContext
from planner.tools.server import build_server
context = Context(load_settings({{"WETINK_CONFIG": {str(config)!r}}}))
build_server(ToolContext(context, None, None)), classes_by_action()
print(*sorted(it.rpartition(".")[2] for it in sys.modules if ".pnl." in it or "solders" in it))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == [b"intents", b"settings"]


async def test_the_worked_example(agent, pnl, solana, solana_wallet, link_wallet):
    market = worked_market(pnl)
    wallets = {"solana": solana_wallet, "b": await link_wallet("b", 2)}
    wallets["c"], rent, plans = await link_wallet("c", 3), solana.rent(136), {}
    for name, side, amount, paid, fee, shares in (
        ("solana", "yes", "1", 1_000_000_000, "0.015", 822_890_560),
        ("b", "NO", "0.5", 500_000_000, "0.0075", 631_233_198),
        ("c", "no", "10", 3_576_142_131, "0.053642131", 2_302_049_759),
    ):
        plan = plans[name] = await vote(agent, market, side, amount, wallet=name)
        assert [int(it["expected"]["raw"]) for it in plan["effects"]] == [paid, shares]
        assert f"fee of {fee} SOL" in plan["summary"]
        assert plan["simulation"]["effects_checked"]
        cut = {"vote_cut"} if name == "c" else set()
        assert set(codes(plan)) == {"limit_not_enforced", "admin_can_drain", *cut}
        assert int(plan["network_fee"]["raw"]) == rent + FEE
        report = await sign(agent, wallets[name], plan)
        assert (report["status"], moved(report)) == ("confirmed", [paid, shares])
        assert solana.balance(wallets[name].address) == 100 * SOL - paid - rent - FEE
    assert "no SOL" in plans["solana"]["details"]["If YES wins"]
    assert plans["solana"]["details"]["If neither wins"].startswith("0.985 SOL back")
    assert plans["b"]["details"]["If NO wins"].startswith("About 1.022367 SOL, if other NO votes")
    assert plans["c"]["details"]["If NO wins"].startswith("About 3.728479 SOL, as the pool is")
    assert "not resolved" in halt(await claim(agent, market, wallet="b"))["message"]

    assert pnl.resolve(market) == "NoWins"
    for name, owed in (("b", 1_022_367_078), ("c", 3_728_479_257)):
        before, plan = (
            solana.balance(wallets[name].address),
            await claim(agent, market, wallet=name),
        )
        assert (plan["warnings"], plan["details"]["Why"][:6]) == ([], "NO won")
        assert moved(await sign(agent, wallets[name], plan)) == [owed, rent]
        assert solana.balance(wallets[name].address) == before + owed + rent - FEE
    assert "the vote and its rent are lost" in halt(await claim(agent, market))["message"]
    assert "holds no vote" in halt(await claim(agent, market, wallet="b"))["message"]


async def test_a_refund_and_a_token_claim(agent, pnl, solana, solana_wallet, market):
    won, me, rent = pnl.open_market(tokenSymbol="USDC"), solana_wallet.address, solana.rent(136)
    for each in (market, market, won):
        await sign(agent, solana_wallet, await vote(agent, each))
    pnl.expire(market)
    assert pnl.resolve(market) == "Refund"
    before = solana.balance(me)
    report = await sign(agent, solana_wallet, await claim(agent, market))
    assert moved(report) == [1_970_000_000, rent]
    assert solana.balance(me) == before + 1_970_000_000 + rent - FEE

    fill(pnl, won, "yes")
    state, before, plan = pnl.market(won), solana.balance(me), await claim(agent, won)
    owed, gets = 822_890_560 * state.yes_voter_tokens // state.yes_shares, plan["effects"][0]
    assert (gets["expected"]["symbol"], plan["warnings"]) == ("idea tokens", [])
    assert "founder can close" in plan["details"]["Time"]
    assert moved(await sign(agent, solana_wallet, plan)) == [owed, rent]
    tokens = solana.account(program.token_account(me, gets["expected"]["token"], str(TOKEN_2022)))
    assert int.from_bytes(tokens.data[64:72], "little") == owed
    assert solana.balance(me) == before + rent - int(plan["network_fee"]["raw"])


async def test_a_drained_market_is_not_said_to_pay(agent, pnl, solana_wallet, market):
    pnl.vote(market, solana_wallet.address, "yes", SOL)
    pnl.drain(market)
    pnl.expire(market)
    pnl.resolve(market)
    assert "but the market holds only" in halt(await claim(agent, market))["message"]


async def test_a_strangers_identical_vote_is_not_ours(agent, pnl, solana, solana_wallet, market):
    plan = await vote(agent, market)
    opened = await (await agent.caller(plan)).open()
    pnl.vote(market, solana.stranger(), "yes", SOL)
    report = await agent.status(plan)
    assert (report["status"], report["moved"]) == ("awaiting_signature", [])

    # The tab has been closed, and the stranger's vote has lowered the shares.
    solana_wallet.send(b64decode(opened["request"]["transaction"]))
    report, held = await agent.outcome(plan), pnl.position(market, solana_wallet.address)
    assert (report["status"], moved(report)) == ("confirmed", [SOL, held.yes_shares])
    assert held.yes_shares < 600_000_000
    assert "under the promised minimum of 0.818776 YES shares" in report["message"]


async def test_drift_is_on_the_shares(agent, pnl, solana, market):
    caller = await agent.caller(await vote(agent, market))
    agreed = await caller.consent()
    for side, lamports, kind in (("yes", SOL // 100, "within"), ("yes", SOL // 2, "beyond")):
        pnl.vote(market, solana.stranger(), side, lamports)
        assert (await caller.view())["drift"]["kind"] == kind
    assert (await caller.post("open", **agreed)).json()["code"] == "price_moved"
    pnl.vote(market, solana.stranger("doubter"), "no", SOL)
    assert (await caller.view())["drift"]["kind"] == "better"


async def test_a_cut_vote_pays_no_more_if_the_cap_is_lifted(
    agent, pnl, solana, solana_wallet, market
):
    def lift():
        pnl.vote(market, solana.stranger(), "yes", 10 * SOL)
        pnl.extend(market)

    report = await sign(agent, solana_wallet, await vote(agent, market, "no", "50"), lift)
    assert moved(report)[0] == 5 * SOL * 10_000 // 9_850


async def test_a_program_that_disagrees_with_the_formula_is_not_signed(agent, market, monkeypatch):
    # The program then gives more shares than are worked out, which no minimum would catch.
    monkeypatch.setattr(payouts, "FEE_BPS", 151)
    plan = await vote(agent, market)
    assert (halt(plan)["code"], plan["steps"]) == ("program_differs", [])
    assert "0.82289056 YES shares" in halt(plan)["message"]


async def test_what_the_program_would_refuse_halts(agent, pnl, solana, solana_wallet, market):
    async def why(*arguments):
        found = halt(await vote(agent, *arguments))
        return f"{found['code']}: {found['message']}"

    assert (await why(market, "yes", "0.009")).startswith("amount_too_small")
    pnl.vote(market, solana_wallet.address, "yes", SOL)
    assert (await why(market, "no")).startswith("other_side_held")
    large = pnl.open_market(targetPoolSol=500)
    for amount in ("99.5", "98.998"):
        assert (await why(large, "yes", amount)).startswith("insufficient_balance")
    pnl.vote(market, solana.stranger(), "yes", 10 * SOL)
    assert "voting_closed: The pool is full" in await why(market)
    pnl.expire(large)
    assert "voting_closed: Voting on this idea ended" in await why(large)
    for amount in ("max", "1e3", "9" * 20):
        error = await agent.refused("prepare_vote", market=market, side="yes", amount=amount)
        assert error["code"] == "invalid_amount"


@pytest.fixture
def set_policy(environment):
    config = Path(environment["WETINK_CONFIG"])
    text = config.read_text()
    return lambda policy: config.write_text(f"{text}\n[policy]\n{policy}\n")


async def test_the_limits_hold_for_votes_and_not_for_claims(
    start_voter, set_policy, pnl, solana_wallet, market
):
    set_policy("vote_cap_sol = 1.5\ndaily_budget_usd = 200")
    agent = await start_voter()
    assert halt(await vote(agent, market, amount="1.6"))["code"] == "policy_daily_budget"
    waiting = await agent.caller(await vote(agent, market, amount="0.3"))
    consent = await waiting.consent()
    await sign(agent, solana_wallet, await vote(agent, market))
    status = await agent.call("policy_status")
    assert (status["limits"]["vote_cap_sol"], status["budget"]["spent_usd"]) == ("1.5", "150")

    set_policy('vote_cap_sol = "0.25"\nplan_cap_usd = 100')
    await agent.tool_context.context.config.refresh()
    refusal = (await waiting.post("open", **consent)).json()
    assert "over the cap of 0.25 SOL a vote" in refusal["message"]
    assert halt(await vote(agent, market, amount="0.3"))["code"] == "policy_vote_cap"
    pnl.expire(market)
    pnl.resolve(market)
    assert (await sign(agent, solana_wallet, await claim(agent, market)))["status"] == "confirmed"


async def test_a_claim_for_the_wrong_wallet_names_the_right_one(agent, pnl, market, link_wallet):
    second = await link_wallet("Ledger", 3)
    await sign(agent, second, await vote(agent, market, "no", wallet="Ledger"))
    fill(pnl, market, "no")
    assert "“Ledger” has something to claim" in halt(await claim(agent, market))["message"]


async def test_a_group_refuses_both_sides_of_one_idea(agent, pnl, market):
    yes, no = await vote(agent, market), await vote(agent, market, "no")
    refusal = await not_grouped(agent, yes, no)
    assert refusal["code"] == "plans_conflict"
    assert "only one side of “Tool Library”" in refusal["message"]
    more, elsewhere = (
        await vote(agent, market, "yes", "2"),
        await vote(agent, pnl.open_market(), "no"),
    )
    assert (await grouped(agent, yes, more, elsewhere))["url"]
