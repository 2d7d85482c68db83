"""Bob tries every tool and every route with what he knows of Ann: her ids, names and addresses.

Both have signed in by OAuth, and their requests go in turn to two nodes on PostgreSQL, with every
venue on. A new tool, argument, route or table fails here until it is added below.
"""

import asyncio
import json
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from eth_utils import to_hex
from fastapi.routing import iter_route_contexts

from planner import registry
from planner.store import tables
from planner.tools.lazy_server import LISTING
from tests.planner.policy.receivers.stories import Console, by_node
from tests.planner.venues.pnl import stories as ideas
from tests.planner.venues.polymarket.stories import rest
from tests.planner.venues.x402.stories import buy
from tests.support.agent import owned_by_task
from tests.support.groups import grouped, page_of
from tests.support.hosting import hosted_node, load_balancer
from tests.support.members import ACCOUNTS, Key, Member, code, site_in_process
from tests.support.oauth import signed_in_agent
from tests.support.sellers import start_seller
from tests.support.solana import SolanaWallet
from tests.support.stories import approve_ahead, spending
from tests.support.worlds import restored
from webapp.mcp_route import serving_mcp
from webapp.oauth.routes import add_oauth

HERE = {"chain": 31337}
VAULT = HERE | {"vault": "sbUSD"}
CASH_OUT = HERE | {"to_chain": 31338, "amount": "5"}
ORDER = {"market": "rain", "outcome": "Yes", "side": "buy", "amount": "5"}
# What each tool is given, beside one thing of Ann's at a time. `as_given` adds ids and addresses.
TOOLS = {
    "wallet_status": {},
    "wallet_connect": {"name": "Spare"},
    "wallet_await_connection": {"wait_seconds": 0},
    "list_vaults": {},
    "get_vault": VAULT,
    "get_positions": {},
    "get_history": {},
    "tx_status": HERE,
    "checkup": {},
    "get_earnings": {},
    "policy_status": {},
    "quote_cash_out": CASH_OUT,
    "search_markets": {},
    "get_market": {"market": "rain"},
    "get_market_account": {},
    "scan_markets": {},
    "find_traders": {"watchlist": True},
    "get_trader": {},
    "paper_order": ORDER,
    "search_ideas": {},
    "get_idea": {},
    "prepare_cash_out": CASH_OUT,
    "prepare_deposit": VAULT | {"amount": "5"},
    "prepare_withdraw": VAULT | {"amount": "1"},
    "prepare_move": HERE | {"from_vault": "sbUSD", "to_vault": "sbETH", "amount": "1"},
    "prepare_stake": VAULT,
    "prepare_unstake": VAULT,
    "prepare_claim": HERE,
    "prepare_revoke": HERE,
    "prepare_send": HERE | {"token": "USDC", "amount": "5"},
    "prepare_swap": HERE | {"sell": "USDC", "buy": "WETH", "amount": "5"},
    "prepare_order": ORDER,
    "prepare_cancel_orders": {"all": True},
    "prepare_market_transfer": {"direction": "in", "amount": "5"},
    "prepare_outcome_action": {"market": "rain", "action": "redeem"},
    "prepare_purchase": {"source": "weather", "query": "Rain?"},
    "prepare_vote": {"side": "yes", "amount": "1"},
    "prepare_idea_claim": {},
    "prepare_pitch": ideas.PITCH,
    "prepare_pnl_username": {"username": "bob"},
    "prepare_shield": {"amount": "5"},
    "prepare_unshield": {"amount": "5"},
    "group_plans": {},
    "set_watch": {"when": "plan_half_done"},
    "list_watches": {},
    "delete_watch": {},
    "request_signature": {},
    "await_signature": {"wait_seconds": 0},
    "report_hashes": {},
    "plan_status": {},
    "list_plans": {},
    "cancel_plan": {},
}
# Every other tool must answer him, or the walk would show nothing of it.
REFUSED = {
    # She has shares and an allowance, and he has none.
    **dict.fromkeys(("prepare_stake", "prepare_unstake"), "insufficient_balance"),
    "prepare_claim": "nothing_to_claim",
    "prepare_revoke": "nothing_to_revoke",
    # No Starknet wallet can join an account.
    **dict.fromkeys(("prepare_shield", "prepare_unshield"), "chain_not_supported"),
}
BROKEN = ("internal_error", "no_account")
# The arguments that can name nothing of a person's.
IMPERSONAL = """
action all amount arguments asset buy category chain compare days delay_seconds description
direction event expires_in_minutes force from_chain from_vault history holders hours include kind
level limit mark_claimed market min_traders name order_type outcome page paused period post_only
price query receive related_to replay request schedule sell shares show side since since_watched
slippage_bps sort source speed spread stage stake status symbol team_size text time_zone to_chain
to_vault token unlisted until username vault wait_seconds watchlist when
"""
# The tables that hold nothing of a person's, or nothing before they have signed in.
SHARED_TABLES = {"share_prices", "ledger_prices", "oauth_clients", "oauth_logins"}
# These take no link, and read nothing of anyone's. The tests of OAuth cover those from /login on.
OPEN_ROUTES = {
    *("/", "/sign", "/group", "/connect", "/setup", "/api/notices", "/health", "/health/live"),
    *("/api/qr", "/static", "/static/venues/polymarket", "/static/venues/x402"),
    "/login",
    "/.well-known/oauth-authorization-server",
    *("/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"),
    *("/register", "/authorize", "/token", "/revoke"),
    *(f"/api/login/{it}" for it in ("view", "message", "signed", "decline")),
}


def routes(ann, bob):
    """Each route with Bob's body for it, and the refusal that he must get, if any."""
    link, attempt = {"token": bob.token}, ann.attempt | {"token": bob.token}
    payee, her_wallet = {"address": ann.payee}, {"wallet": ann.address}
    receiver = her_wallet | {"label": ann.label, "wallet_chain_id": 31337}
    watch, page = {"id": ann.watch}, {"before": ann.plans[0]}
    new = {"address": ann.address, "chain_id": 31337}
    signing = {
        "view": (link | {"accepted": ann.terms}, "bad_terms"),
        "earnings": (link, None),
        "risk": (link, None),
        "open": (link | {"step": "deposit", "terms": ann.terms}, "bad_terms"),
        "report": (attempt | {"hash": ann.hash}, "not_your_attempt"),
        "submit": (attempt | {"signature": "0x"}, "not_your_attempt"),
        "close": (attempt | {"state": "rejected"}, "not_your_attempt"),
        "ask-to-save": (link | payee | {"label": "Hers"}, "unknown_receiver"),
        "receiver-signed": (link | ann.ticket, "unknown_request"),
        "test-payment": (link | payee, "no_test_payment"),
        "cancel": (link, None),
    }
    console = {
        **dict.fromkeys(("waiting", "signed"), (page, None)),
        **dict.fromkeys(
            (
                *("positions", "history", "earnings", "statement", "markets", "purchases"),
                *("revoke-credentials", "default-wallet", "remove-wallet"),
            ),
            (her_wallet, "unknown_wallet"),
        ),
        "vault": (her_wallet | {"chain_id": 31337, "vault": "sbUSD"}, None),
        "connect": ({"name": ann.wallet_name}, None),
        "receivers": (her_wallet, None),
        "receivers/ask-to-save": (receiver | payee | {"chain_id": 31337}, "unknown_wallet"),
        "receivers/ask-to-remove": (receiver, "unknown_wallet"),
        "receivers/signed": (ann.ticket, "unknown_request"),
        "watches": (her_wallet, None),
        "watches/pause": (watch | {"paused": True}, "unknown_watch"),
        "watches/delete": (watch, "unknown_watch"),
        "watches/read": ({"ids": ann.notices}, None),
        "watches/draft": ({"id": ann.notices[0]}, None),
        "apps": (her_wallet, None),
        "apps/disconnect": ({"id": ann.app}, "unknown_app"),
        "revoke-access": ({}, None),
    }
    return {
        **{f"/api/sign/{name}": it for name, it in signing.items()},
        "/api/group/view": ({"token": bob.group_token}, None),
        "/api/group/cancel": ({"token": bob.group_token}, None),
        "/api/connect/view": ({"nonce": bob.nonce}, None),
        "/api/connect/share": ({"nonce": bob.nonce, "address": ann.address}, "no_access"),
        "/api/connect/message": ({"nonce": bob.nonce, "new": new, "member": new}, "bad_signature"),
        "/api/connect/join": ({"nonce": bob.nonce, "new": new, "member": new}, "bad_signature"),
        "/api/console/enter": (link, None),
        **{
            f"/api/console/{name}": (body | {"key": bob.key}, refusal)
            for name, (body, refusal) in console.items()
        },
    }


@pytest.fixture
def world(bridge_world):
    """Its second chain has Polymarket."""
    return bridge_world


@pytest.fixture
def everything(environment, world, chain, solana, pnl, starknet, postgres, tmp_path):
    with restored(world.chains[1]), start_seller(chain) as seller:
        world.markets.reset()
        selling = seller.config(Path(environment["WETINK_CONFIG"]), tmp_path)
        venues, store = ",".join(registry.BUILT_IN), postgres.new_database()
        yield environment | selling | {"WETINK_VENUES": venues, "WETINK_DATABASE_URL": store}


@pytest.fixture
async def people(everything, world, solana, ann_s, bob_s):
    """Each has money on Ethereum, on Polymarket and on Solana."""
    async with AsyncExitStack() as stack:
        balancer = await stack.enter_async_context(load_balancer())
        served = {"WETINK_PUBLIC_URL": balancer.origin, "WETINK_RATE_LIMIT": "100000"}
        for _ in range(2):
            node = hosted_node(everything | ACCOUNTS | served)
            balancer.nodes.append(await stack.enter_async_context(node))

        members = []
        for seed, wallet in enumerate((ann_s, bob_s), 1):
            signing_in = signed_in_agent(balancer.origin, wallet.address, wallet.sign_text)
            agent = await stack.enter_async_context(owned_by_task(signing_in))
            member = Member(agent.client, agent.http, balancer.origin, wallet)
            world.markets.give_cash(world.markets.deploy_wallet(wallet.address), 200)
            member.solana = await join_on_solana(member, SolanaWallet(solana, seed))
            members.append(member)
        yield members


async def join_on_solana(member, wallet):
    wallet.solana.fund(wallet.address)
    wallet.chain_id, wallet.sign_text = 1, lambda text: to_hex(bytes(wallet.sign_message(text)))
    assert (await member.join(wallet, "solana")).is_success
    return wallet


async def trade(ann, world, pnl):
    """Uses each venue that keeps something of hers."""
    trader, query, pitch = world.chains[0].deployer, "Snow in Oslo?", "Pocket Orchard"
    order = await rest(ann, world.chains[1])
    await ann.call("paper_order", **ORDER | {"amount": "77"})
    await ann.call("get_trader", trader=trader, watchlist="add")
    await buy(ann, world.chains[0], query=query)
    idea = pnl.open_market(name="Tool Library")
    assert (await ideas.sign(ann, ann.solana, await ideas.vote(ann, idea)))["moved"]
    await ann.call("prepare_pitch", **ideas.PITCH | {"name": pitch})
    return {"order": order, "trader": trader, "idea": idea, "words": [query, pitch]}


async def furnish(ann, world, pnl):
    """Gives her one of everything, and returns what Bob might learn of it."""
    chain, second, payee, label = world.chains[0], Key(), Key().address, "Her landlord"
    traded = await trade(ann, world, pnl)
    assert (await ann.join(second, "Her savings")).is_success
    approve_ahead(chain)
    done = await ann.deposit("321")
    await page_of(ann, done).sign_all(chain)
    [mined] = (await ann.outcome(done))["transactions"]
    await ann.call("get_earnings")
    asked = await ann.deposit("123")
    terms = (await page_of(ann, asked).view())["terms"]
    opened = await page_of(ann, asked).open()
    drafts = [await ann.deposit(amount) for amount in ("41", "42")]
    group = await grouped(ann, *drafts)
    watch = (await ann.call("set_watch", when="plan_half_done"))["watch"]["watch_id"]
    other = (await ann.call("set_watch", when="plan_half_done", level="99"))["watch"]["watch_id"]
    await ann.call("checkup")
    await ann.call("delete_watch", watch_id=other)
    notices = [it["id"] for it in (await ann.console("watches")).json()["notices"]]
    console = Console(ann.http, ann.origin, ann.key)
    await console.change(by_node(chain), ann.address, label, payee)
    request = await console.ask(ann.address, "Her dentist", Key().address)
    plans = [done, asked, *drafts, group]
    return SimpleNamespace(
        **traded,
        hash=mined["hash"],
        every_plan=[it["plan_id"] for it in (await ann.call("list_plans"))["plans"]],
        solana=ann.solana.address,
        address=ann.address,
        second=second.address,
        wallet_name="Her savings",
        payee=payee,
        label=label,
        plans=[it["plan_id"] for it in plans],
        links=[it["url"].partition("#")[2] for it in plans],
        terms=terms,
        attempt={key: opened[key] for key in ("attempt", "secret")},
        ticket={"ticket": request["ticket"], "signature": by_node(chain)(request)},
        watch=watch,
        app=(await ann.console("apps")).json()["apps"][0]["id"],
        notices=notices,
        nonce=await ann.nonce("Her next"),
        account=ann.key.partition("-")[0],
    )


async def as_she_sees_it(ann, hers):
    status = await ann.call("wallet_status")
    watches = (await ann.console("watches")).json()
    return (
        [status[key] for key in ("wallets", "receivers", "console_url")],
        [(it["plan_id"], it["status"]) for it in (await ann.call("list_plans"))["plans"]],
        [(it["watch_id"], it["paused"]) for it in watches["watches"]],
        watches["notices"],
        (await ann.call("policy_status"))["budget"],
        [it["order_id"] for it in (await ann.call("get_market_account"))["open_orders"]],
        await ann.call("wallet_await_connection", nonce=hers.nonce, wait_seconds=0),
    )


async def as_it_is_stored(site, hers):
    """Her rows that the background leaves alone, and each plan of anyone's for a wallet of hers."""
    memory, plans = tables.memory, tables.plans
    quiet = (tables.account_wallets, tables.connections, tables.plan_groups, tables.oauth_grants)
    queries = [
        *(sa.select(it).filter_by(scope=hers.account) for it in (*quiet, tables.ledger_searches)),
        sa.select(memory).where(memory.c.scope == hers.account, memory.c.name != "watch_turns"),
        sa.select(plans.c.id).where(plans.c.owner.in_([hers.address, hers.second, hers.solana])),
    ]
    found = await site.context.database.read(lambda it: [set(it.execute(q)) for q in queries])
    assert all(found)
    return found


def leaked(answer, asked, hers):
    """An answer may repeat what it was asked, and the chain shows who sent a transaction."""
    private = [hers.address, hers.second, hers.payee, hers.label, hers.wallet_name, hers.account]
    private += [*hers.plans, *hers.links, hers.watch, *hers.notices, hers.nonce, hers.app]
    private += [*hers.every_plan, *hers.words, hers.solana, hers.order, hers.trader]
    said, known = json.dumps(answer).lower(), json.dumps(asked).replace(hers.hash, hers.address)
    return [it for it in private if it.lower() in said and it.lower() not in known.lower()]


async def as_given(bob, hers):
    plans = [(await bob.deposit(amount))["plan_id"] for amount in ("11", "12", "13", "14")]
    watch = await bob.call("set_watch", when="plan_half_done", level="50")
    following = ("request_signature", "await_signature", "plan_status", "cancel_plan")
    known = {
        **{name: {"plan_id": plans[0]} for name in following},
        **{name: {"market": hers.idea} for name in ("get_idea", "prepare_vote")},
        "prepare_idea_claim": {"market": hers.idea},
        "get_trader": {"trader": bob.address},
        "prepare_send": {"receiver": Key().address},
        "tx_status": {"hash": hers.hash},
        "report_hashes": {"plan_id": plans[1], "hashes": [hers.hash]},
        "group_plans": {"plan_ids": plans[2:]},
        "delete_watch": {"watch_id": watch["watch"]["watch_id"]},
        "wallet_await_connection": {"nonce": await bob.nonce("His next")},
    }
    return {name: usual | known.get(name, {}) for name, usual in TOOLS.items()}


async def try_every_tool(bob, hers):
    tools = {it.name: it.input_schema["properties"] for it in (await bob.client.list_tools()).tools}
    listed = {it.get("tool", it)["name"] for it in json.loads(LISTING.read_bytes())["tools"]}
    assert set(TOOLS) == set(tools) >= listed
    borrowed = {
        "wallet": ([hers.address, hers.wallet_name, hers.solana], "unknown_wallet"),
        "owner": ([hers.address], "unknown_argument"),
        "plan_id": ([hers.plans[1], hers.plans[-1]], "unknown_plan"),
        "plan_ids": ([hers.plans[2:4]], "unknown_plan"),
        "replaces": ([hers.plans[1]], "unknown_plan"),
        "before": ([hers.plans[1]], "unknown_plan"),
        "watch_id": ([hers.watch], "unknown_watch"),
        "nonce": ([hers.nonce], "unknown_link"),
        "receiver": ([hers.label, hers.wallet_name], None),
        "payments": ([[{"receiver": hers.label, "amount": "5"}]], None),
        "hash": ([hers.hash], None),
        "hashes": ([[hers.hash]], None),
        "order_ids": ([[hers.order]], None),
        "spender": ([hers.label], None),
        "target": ([hers.plans[1]], None),
        "trader": ([hers.address], None),
        # What a chain shows of an address is public, and her plans are not.
        "address": ([hers.address, hers.wallet_name], None),
    }
    assert {"owner"}.union(*tools.values()) == {*borrowed, *IMPERSONAL.split()}
    wrong, refused = [], {}

    async def attempt(name, arguments, refusal=None):
        answer = (await bob.client.call_tool(name, arguments)).structured_content
        got, told = answer.get("code"), leaked(answer, arguments, hers)
        if told or refusal not in (None, got) or got in BROKEN:
            wrong.append((name, arguments, got, told))
        return answer

    for name, usual in (await as_given(bob, hers)).items():
        for argument in borrowed.keys() & {"owner", *tools[name]}:
            values, refusal = borrowed[argument]
            for value in values:
                await attempt(name, usual | {argument: value}, refusal)
        if "code" in (answer := await attempt(name, usual)):
            refused[name] = answer["code"]
    paying = HERE | {"token": "USDC", "payments": borrowed["payments"][0][0]}
    await attempt("prepare_send", paying, "unknown_receiver")
    assert (wrong, refused) == ([], REFUSED)

    assert (await bob.call("get_idea", market=hers.idea))["your_votes"] == []
    for smuggled in ("wallet", "owner"):
        arguments = TOOLS["prepare_deposit"] | {smuggled: hers.address}
        watch = {"when": "plan_half_done", "request": "prepare_deposit", "arguments": arguments}
        assert (await bob.refused("set_watch", **watch))["code"] == "invalid_argument"


async def try_every_route(bob, hers, site):
    plans = [await bob.deposit(amount) for amount in ("7", "8", "9")]
    await bob.enter()
    his = SimpleNamespace(
        token=plans[0]["url"].partition("#")[2],
        group_token=(await grouped(bob, *plans[1:]))["url"].partition("#")[2],
        nonce=await bob.nonce("Another"),
        key=bob.key,
    )
    table = routes(hers, his)
    admit = await add_oauth(site.app, site.context, bob.origin)
    async with serving_mcp(site.app, site.tool_context, admit):
        served = {(it.path, it.name) for it in iter_route_contexts(site.app.routes)}
    # One function to a path, so that another method cannot hide behind a path that is covered.
    paths = sorted(path for path, _ in served if not path.startswith("/sandbox"))
    assert paths == sorted({*table, *OPEN_ROUTES, "/mcp"})
    assert (await bob.post("/mcp")).status_code == 401

    guesses = {
        "token": [hers.plans[1], hers.plans[-1], f"{hers.account}-{'0' * 32}"],
        "nonce": [hers.plans[1], hers.account],
        "key": [f"{hers.account}-{bob.key.partition('-')[2]}", hers.account, ""],
    }
    wrong = []
    for path, (body, refusal) in table.items():
        [secret] = guesses.keys() & body.keys()
        for guess in guesses[secret]:
            refused = code(await bob.post(path, **body | {secret: guess}))
            assert refused == ("no_access" if secret == "key" else "unknown_link"), path
        response = await bob.post(path, **body)
        got = None if response.is_success else code(response)
        if got != refusal or leaked(response.json(), body, hers):
            wrong.append((path, response.text))
    assert wrong == []


async def ask_together(people):
    asking = [*people, *reversed(people)] * 4
    answers = await asyncio.gather(*(it.call("wallet_status") for it in asking))
    assert [it["owner"] for it in answers] == [it.address for it in asking]


@pytest.mark.timeout(600)
async def test_a_second_person_reads_and_changes_nothing_of_the_first_s(
    people, everything, world, pnl
):
    ann, bob = people
    hers = await furnish(ann, world, pnl)
    spent, seen = spending(world.chains[0]), await as_she_sees_it(ann, hers)
    # Only an HTTPS server has every route.
    async with site_in_process(everything | {"WETINK_PUBLIC_URL": "https://127.0.0.1"}) as site:
        stored = await as_it_is_stored(site, hers)
        await try_every_tool(bob, hers)
        await try_every_route(bob, hers, site)
        assert await as_it_is_stored(site, hers) == stored
    await ask_together(people)
    assert (await as_she_sees_it(ann, hers), spent()) == (seen, 0)


def test_every_table_says_whose_its_rows_are():
    owned = {"scope", "plan_id", "group_id"}
    unowned = {name for name, it in tables.metadata.tables.items() if owned.isdisjoint(it.c.keys())}
    assert unowned == SHARED_TABLES
