import sqlite3
from contextlib import closing

import httpx
import pytest
from solders.pubkey import Pubkey

from sandbox.solana.addresses import PLAY_ADDRESS, SYSTEM
from sandbox.solana.chain import SOL, TransactionFailedError
from sandbox.solana.ledger import OLD_RENT_RATE
from sandbox.solana.play import start_play
from sandbox.solana.pnl.accounts import TREASURY, instruction, position_address, vault_address
from sandbox.solana.pnl.program import DAY
from sandbox.solana.pnl.site import PITCH
from tests.support.solana import SolanaWallet

FEE = 5000


@pytest.fixture
def voters(solana):
    return [solana.stranger(name, 10_000 * SOL) for name in "ABC"]


@pytest.fixture
def api(pnl):
    with httpx.Client(base_url=f"{pnl.url}/api") as client:
        yield client


def error(call, *arguments, **options):
    with pytest.raises(TransactionFailedError) as caught:
        call(*arguments, **options)
    return caught.value.error["InstructionError"][1]["Custom"]


def test_the_worked_example_at_its_addresses(solana, pnl, voters):
    solana.set_rent_rate(OLD_RENT_RATE)
    solana.fund(PLAY_ADDRESS)
    market, (a, b, c) = pnl.create_market(PLAY_ADDRESS, "test"), voters
    assert market == "E1PWcFuH9NJLLNXADix53xfaYCTvcPSt612BhACVvUrR"
    assert str(vault_address(market)) == "EMjrWd7MEMgoZ4n19wzb6eyK1sour5hdFGhtLrr51Mgg"
    held = position_address(market, PLAY_ADDRESS)
    assert str(held) == "CMK3cY4mzo2Hm3Z4BFEvL6LBD3axXD338t3wpS13FPid"
    assert solana.balance(PLAY_ADDRESS) == 100 * SOL - 15_000_000 - 4_231_680 - 890_880 - FEE
    assert (pnl.market(market).treasury, pnl.market(market).bump) == (bytes(TREASURY), 254)
    for voter, side, asked, paid, fee, shares, pools in [
        (a, "yes", SOL, SOL, 15_000_000, 822_890_560, (4_177_109_440, 5_985_000_000)),
        (b, "no", SOL // 2, SOL // 2, 7_500_000, 631_233_198, (4_669_609_440, 5_353_766_802)),
        (
            c,
            "no",
            10 * SOL,
            3_576_142_131,
            53_642_131,
            2_302_049_759,
            (8_192_109_440, 3_051_717_043),
        ),
    ]:
        fees = solana.balance(TREASURY)
        pnl.vote(market, voter, side, asked)
        position, state = pnl.position(market, voter), pnl.market(market)
        assert (position.invested, getattr(position, f"{side}_shares")) == (paid, shares)
        assert solana.balance(voter) == 10_000 * SOL - paid - 1_837_440 - FEE
        assert (solana.balance(TREASURY) - fees, (state.yes_pool, state.no_pool)) == (fee, pools)
    assert solana.balance(vault_address(market)) == 5_000_890_880
    assert error(pnl.vote, market, c, "no", SOL) == 6009
    assert error(pnl.claim, market, b) == 6014
    assert pnl.resolve(market) == "NoWins"
    assert pnl.market(market).distribution_pool == 4_750_846_336
    before = solana.balance(b)
    pnl.claim(market, b)
    assert solana.balance(b) - before == 1_022_367_078 + 1_837_440 - FEE
    assert error(pnl.claim, market, b) == 3012
    assert (error(pnl.claim, market, a), error(pnl.close_position, market, a)) == (6012, 6015)


def test_the_program_refuses_what_the_real_one_does(solana, pnl, voters):
    a, b, _ = voters
    assert error(pnl.create_market, a, "x", target=79_999_999) == 6013
    assert error(pnl.create_market, a, "x" * 60) == 6011
    assert [error(pnl.create_market, a, "x", days=it) for it in (-1, 0.5, 366)] == [
        6001,
        6018,
        6018,
    ]
    market = pnl.create_market(a, "x")
    assert error(pnl.create_market, a, "x") == 0
    solana.fund(position_address(market, a), 1_000_000)
    pnl.vote(market, a, "yes", SOL)
    assert error(pnl.vote, market, a, "no", SOL) == 6004
    assert error(pnl.vote, market, a, "yes", 9_999_999) == 6005
    accounts = (market, vault_address(market), position_address(market, a), TREASURY)
    for user, code in [(b, 2006), (a, 3010)]:
        call = instruction("buy_yes", b, *accounts, user, SYSTEM, data=SOL.to_bytes(8, "little"))
        assert error(solana.run, b, call) == code
    solana.pass_time(31 * DAY)
    assert error(pnl.vote, market, a, "yes", SOL) == 6000


def test_a_refund_is_paid_by_a_claim_and_lost_by_closing(solana, pnl, voters):
    market, (a, b, _) = pnl.open_market(), voters
    pnl.vote(market, a, "yes", SOL)
    pnl.vote(market, b, "no", SOL)
    with pytest.raises(ValueError, match="too early"):
        pnl.resolve(market)
    pnl.expire(market)
    assert pnl.resolve(market) == "Refund"
    pnl.claim(market, a)
    pnl.close_position(market, b)
    assert [10_000 * SOL - solana.balance(it) - 2 * FEE for it in (a, b)] == [15_000_000, SOL]


def test_funding_lifts_the_cap_and_yes_is_paid_in_tokens_until_the_market_closes(
    solana, pnl, voters
):
    market, (a, b, _) = pnl.open_market(), voters
    pnl.vote(market, a, "yes", 6 * SOL)
    pnl.extend(market)
    pnl.vote(market, b, "yes", 60 * SOL)
    assert pnl.position(market, b).invested == 60 * SOL
    assert error(pnl.vote, market, b, "yes", 5000 * SOL) == 6012
    assert pnl.resolve(market) == "YesWins"
    state, shares = pnl.market(market), pnl.position(market, a).yes_shares
    pnl.claim(market, a)
    owed = shares * state.yes_voter_tokens // state.yes_shares
    assert solana.token_balance(a, Pubkey(state.mint)) == owed > 0
    solana.pass_time(61 * DAY)
    pnl.close_market(market)
    assert solana.account(market) is None


def test_the_admin_drains_a_vault_to_its_founder(solana, pnl, voters):
    market = pnl.open_market(voters[0])
    pnl.vote(market, voters[1], "no", SOL)
    before = solana.balance(voters[0])
    pnl.drain(market)
    assert solana.balance(voters[0]) - before == 985_000_000
    assert pnl.market(market).pool_balance == solana.balance(vault_address(market)) == 650_240


def test_a_finished_draft_is_listed_and_hides_its_split_until_resolution(pnl, api, voters):
    assert api.post("markets/drafts", json={"payload": PITCH | {"name": " "}}).status_code == 400
    draft = api.post("markets/drafts", json={"payload": PITCH}).json()
    market = pnl.finish_draft(draft["draftId"], voters[0])
    pnl.freeze()
    pnl.vote(market, voters[1], "no", SOL)
    shown = api.get(f"markets/{market}").json()["data"]
    assert (shown["founderWallet"], shown["poolBalance"], shown["isStale"]) == (
        voters[0],
        "0",
        True,
    )
    pnl.stale = False
    pnl.expire(market)
    [row] = api.get("markets/list").json()["data"]["markets"]
    assert (row["targetPool"], row["totalParticipants"], row["noVotes"]) == ("5 SOL", 1, None)
    pnl.resolve(market)
    assert api.get(f"markets/{row['id']}").json()["data"]["noVotes"] == 1
    assert api.get(f"markets/{pnl.create_market(voters[0], 'unlisted')}").status_code == 404
    pnl.notify(voters[1], "Resolved", "Claim your refund.", market)
    [notice] = api.get("notifications", params={"wallet": voters[1]}).json()["notifications"]
    assert notice["marketId"]["marketAddress"] == market


def test_a_username_needs_a_fresh_signature_and_is_rate_limited(solana, pnl, api):
    def claim(wallet, signer=None, age=0):
        nonce = f"{(solana.now() - age) * 1000}-ab"
        signed = (signer or wallet).sign_message(f"pnl-set-username:ada:{wallet.address}:{nonce}")
        body = {"walletAddress": wallet.address, "username": "ada", "nonce": nonce}
        return api.post("mcp/profile", json=body | {"signature": str(signed)}).status_code

    ada, other = SolanaWallet(solana), SolanaWallet(solana, 2)
    assert [claim(ada, other), claim(ada, age=310), claim(ada, age=-70)] == [401] * 3
    assert [claim(ada), claim(other)] == [200, 409]
    assert [claim(ada) for _ in range(16)] == [200] * 15 + [429]
    assert pnl.usernames == {ada.address: "ada"}


def test_the_play_chain_has_money_and_ideas():
    with start_play() as pnl:
        assert pnl.chain.balance(PLAY_ADDRESS) == 100 * SOL
        assert [pnl.market(it.address).resolution for it in pnl.listings] == [2, 0, 0]


def test_running_programs_leaves_this_thread_able_to_compare_numbers(solana, pnl, voters):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            "CREATE TABLE times (at REAL); CREATE INDEX by_time ON times (at);"
            "INSERT INTO times VALUES (1.5)"
        )
        # Not every transaction fills the x87 registers, but one of these does.
        test_funding_lifts_the_cap_and_yes_is_paid_in_tokens_until_the_market_closes(
            solana, pnl, voters
        )
        assert database.execute("SELECT at FROM times WHERE at < ?", [2]).fetchall() == [(1.5,)]
