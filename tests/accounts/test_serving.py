"""The limits, the background and the operator's commands, where there are several accounts."""

import asyncio
from contextlib import aclosing

import pytest

from planner.config.settings import load_settings
from planner.errors import WetinkError
from planner.store.pruning import KEPT_SECONDS, prune
from planner.tools.watcher import AccountWatchers
from tests.planner.config.editing import edited_config
from tests.planner.venues.polymarket.stories import funded, order, rest
from tests.support.caller import send
from tests.support.groups import grouped
from tests.support.hosting import API_KEY
from tests.support.members import ACCOUNTS, Key, site_in_process
from tests.support.stories import approve_ahead, asked_deposit, codes, spending, wait
from tests.wetink.command import run

WEEK = 7 * 24 * 3600


def weekly(amount):
    arguments = {"chain": 31337, "vault": "sbUSD", "amount": amount}
    return {"schedule": "weekly", "time_zone": "UTC"} | {
        "request": "prepare_deposit",
        "arguments": arguments,
    }


async def check_watches(site):
    async with aclosing(AccountWatchers(site.tool_context, "hosted")) as watchers:
        await watchers.round()
        await asyncio.gather(*(task for _, task in watchers._rounds.values()))


@pytest.mark.parametrize("rival", ["api_key", "owner"])
def test_it_takes_no_key_and_no_owner(rival):
    value = {"api_key": API_KEY, "owner": Key().address}[rival]
    with pytest.raises(WetinkError, match=f"WETINK_OAUTH: .*`{rival}` cannot be set too"):
        load_settings(ACCOUNTS | {f"WETINK_{rival.upper()}": value})


async def test_nobody_s_call_reads_nothing(site, ann_s):
    plan = await (await site.member(ann_s)).deposit()
    nobody = await site.caller(None, ann_s)
    for tool in ("wallet_status", "list_plans", "list_watches", "checkup", "policy_status"):
        assert (await nobody.refused(tool))["code"] == "no_account"
    assert (await nobody.refused("plan_status", plan_id=plan["plan_id"]))["code"] == "no_account"


async def test_a_budget_and_a_breaker_are_one_account_s(
    open_site, environment, world, tmp_path, chain, ann_s, bob_s
):
    limits = "[policy]\ndaily_budget_usd = 1000\nbreaker_failures = 1"
    config = {"WETINK_CONFIG": edited_config(world, tmp_path, append=limits)}
    site = await open_site(**config)
    ann, bob, spent = await site.member(ann_s), await site.member(bob_s), spending(chain)
    await (await ann.caller(await ann.deposit("900"))).sign_all(chain)
    assert spent() == 900 * 10**6
    assert "policy_daily_budget" in codes(await ann.deposit("200"))

    plan, caller, opened = await asked_deposit(ann, chain, "10")
    approve_ahead(chain, amount=0)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await ann.outcome(plan))["status"] == "failed"
    assert "policy_breaker" in codes(await ann.deposit("10"))
    assert (await bob.deposit("950"))["status"] == "prepared"

    operator = environment | config | ACCOUNTS
    reset = await run("--account", ann.address, "policy", "reset", environment=operator)
    assert reset == (0, f"The breaker is reset. Failed plans: {plan['plan_id']}.\n", "")
    assert (await ann.deposit("10"))["status"] == "prepared"


async def test_the_background_serves_every_account(
    open_site, database_url, inbox, chain, ann_s, bob_s
):
    store = {"WETINK_DATABASE_URL": database_url or "", "WETINK_NOTIFY": inbox.url}
    site, other = await open_site(**store), await open_site(**store)
    people, sent = [await site.member(ann_s), await site.member(bob_s)], []
    for person, amount in zip(people, ("11", "22"), strict=True):
        approve_ahead(chain, person.address)
        sent.append(await person.deposit("5"))
        send(chain, (await (await person.caller(sent[-1])).open())["transaction"])
        await grouped(person, await person.deposit("6"), await person.deposit("7"))
        assert "sends none out" in (await person.call("set_watch", **weekly(amount)))["watching"]
    ann, bob = people
    # Its watch outlives a wallet that has left the account.
    assert (await bob.join(gone := Key(), "Gone")).is_success
    await bob.call("set_watch", wallet="Gone", **weekly("33"))
    await bob.console("remove-wallet", wallet="Gone")

    wait(ann, chain, WEEK + KEPT_SECONDS)
    other.clock.ahead = site.clock.ahead
    await other.tool_context.follower.follow_due()
    for person, plan in zip(people, sent, strict=True):
        with site.context.as_account(person.account):
            assert (await site.context.plans.get(plan["plan_id"])).status == "confirmed"
    assert await prune(other.context.database) == 4

    await asyncio.gather(*map(check_watches, (site, other)))
    drafted = [(await it.call("list_plans", status="prepared"))["plans"] for it in people]
    assert [[it["owner"] for it in each] for each in drafted] == [[ann.address], [bob.address]]
    told = [
        {
            it["owner"]: it["message"]
            for it in (await person.call("wallet_status"))["watch_notices"]
            if it["kind"] == "fired"
        }
        for person in people
    ]
    assert [set(it) for it in told] == [{ann.address}, {bob.address, gone.address}]
    assert "Deposit 11 USDC" in told[0][ann.address]
    assert "Deposit 22 USDC" in told[1][bob.address]
    assert "is not a wallet of this account" in told[1][gone.address]
    assert inbox.take() == []


async def test_a_venue_keeps_nothing_of_one_account_for_the_next(polymarket):
    chain = polymarket.chain
    funded(polymarket)
    async with site_in_process(polymarket.environment) as site:
        first = await site.member(moving := Key(chain, chain.owner))
        await rest(first, chain)
        await first.call("paper_order", **order(amount="10"))
        await first.call("get_trader", trader=chain.stranger, watchlist="add")
        kept = (await first.console("markets")).json()
        assert (kept["credentials"]["held"], len(kept["watchlist"])) == (True, 1)
        assert kept["paper"]

        # With the same address in both, only the account can keep them apart.
        await first.join(Key(), "Stays")
        await first.console("default-wallet", wallet="Stays")
        await first.console("remove-wallet", wallet="main")
        found = (await (await site.member(moving)).console("markets")).json()
        assert (found["credentials"]["held"], found["watchlist"]) == (False, [])
        assert not found["paper"]

        # Nor can a watch or a plan that stayed behind go on using the wallet's credentials.
        with site.context.as_account(first.account):
            venue, node = site.context.venue("polymarket"), site.context.node(chain.chain_id)
            assert await venue.credential_store(node, moving.address).get() is None


async def test_the_operator_names_an_account(site, environment, ann_s, bob_s):
    plans = [await (await site.member(it)).deposit() for it in (ann_s, bob_s)]

    def operator(*words):
        return run(*words, environment=environment | ACCOUNTS)

    listed, unnamed, by_hand, alone, checked = await asyncio.gather(
        operator("--account", ann_s.address, "plans"),
        operator("receivers", "list"),
        operator("--account", ann_s.address, "connect", bob_s.address),
        operator("serve"),
        operator("check"),
    )
    assert [it["plan_id"] in listed[1] for it in plans] == [True, False]
    assert (unnamed[0], by_hand[0], alone[0]) == (1, 1, 1)
    assert "wetink --account" in unnamed[2]
    assert "only by its own signature" in by_hand[2]
    assert "wetink serve --hosted" in alone[2]
    assert "Each person who signs in has an account in it." in checked[1]
