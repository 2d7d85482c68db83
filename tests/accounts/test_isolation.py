"""Bob tries every tool and every route with what he knows of Ann: her ids, names and addresses.

Both have signed in by OAuth, and on PostgreSQL their requests go to two nodes in turn. A new tool
or route fails here until it is added below.
"""

import json
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from planner import registry
from planner.tools.lazy_server import LISTING
from scripts.freeze_release.surface import openapi
from tests.planner.policy.receivers.stories import Console, by_node
from tests.support.agent import owned_by_task
from tests.support.groups import grouped, page_of
from tests.support.hosting import hosted_node, load_balancer
from tests.support.members import ACCOUNTS, Key, Member, code, site_in_process
from tests.support.oauth import signed_in_agent
from tests.support.stories import approve_ahead, spending
from webapp.oauth.routes import add_oauth

HERE = {"chain": 31337}
VAULT = HERE | {"vault": "sbUSD"}
CASH_OUT = HERE | {"to_chain": "solana", "amount": "5"}
ORDER = {"market": "rain", "outcome": "Yes", "side": "buy", "amount": "5"}
# What each tool is given, beside one thing of Ann's at a time.
TOOLS = {
    "wallet_status": {},
    "wallet_connect": {"name": "Spare"},
    "wallet_await_connection": {"wait_seconds": 0},
    "list_vaults": {},
    "get_vault": VAULT,
    "get_positions": {},
    "get_history": {},
    "tx_status": HERE | {"hash": "0x" + "ab" * 32},
    "checkup": {},
    "get_earnings": {},
    "policy_status": {},
    "quote_cash_out": CASH_OUT,
    "search_markets": {},
    "get_market": {"market": "rain"},
    "get_market_account": {},
    "scan_markets": {},
    "find_traders": {"watchlist": True},
    "get_trader": {"trader": "nobody"},
    "paper_order": {},
    "search_ideas": {},
    "get_idea": {"market": "none"},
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
    "prepare_purchase": {"source": "news", "query": "rain"},
    "prepare_vote": {"market": "none", "side": "yes", "amount": "1"},
    "prepare_idea_claim": {"market": "none"},
    "prepare_pitch": {"name": "An idea", "description": "A good one", "symbol": "IDEA"},
    "prepare_pnl_username": {"username": "bob"},
    "prepare_shield": {"amount": "5"},
    "prepare_unshield": {"amount": "5"},
    "group_plans": {},
    "set_watch": {"when": "plan_half_done"},
    "list_watches": {},
    "delete_watch": {},
    "request_signature": {},
    "await_signature": {"wait_seconds": 0},
    "report_hashes": {"hashes": ["0x" + "ab" * 32]},
    "plan_status": {},
    "list_plans": {},
    "cancel_plan": {},
}
BROKEN = ("internal_error", "no_account")
# These take no link, and read nothing of anyone's. The tests of OAuth cover those from /login on.
OPEN_ROUTES = {
    *("/", "/sign", "/group", "/connect", "/setup", "/api/notices", "/health", "/health/live"),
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
        "report": (attempt | {"hash": "0x" + "ab" * 32}, "not_your_attempt"),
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
def everything(environment, solana, pnl, starknet):
    return environment | ACCOUNTS | {"WETINK_VENUES": ",".join(registry.BUILT_IN)}


@pytest.fixture
async def people(everything, database_url, ann_s, bob_s):
    async with AsyncExitStack() as stack:
        balancer = await stack.enter_async_context(load_balancer())
        variables = everything | {
            "WETINK_DATABASE_URL": database_url or "",
            "WETINK_PUBLIC_URL": balancer.origin,
            "WETINK_RATE_LIMIT": "100000",
        }
        for _ in range(2 if database_url else 1):
            balancer.nodes.append(await stack.enter_async_context(hosted_node(variables)))

        members = []
        for wallet in (ann_s, bob_s):
            signing_in = signed_in_agent(balancer.origin, wallet.address, wallet.sign_text)
            agent = await stack.enter_async_context(owned_by_task(signing_in))
            members.append(Member(agent.client, agent.http, balancer.origin, wallet))
        yield members


async def furnish(ann, chain):
    """Gives her one of everything, and returns what Bob might learn of it."""
    second, payee, label = Key(), Key().address, "Her landlord"
    assert (await ann.join(second, "Her savings")).is_success
    approve_ahead(chain)
    done = await ann.deposit("321")
    await page_of(ann, done).sign_all(chain)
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
        await ann.call("wallet_await_connection", nonce=hers.nonce, wait_seconds=0),
    )


def assert_tells_nothing(answer, asked, hers):
    """An answer may repeat what it was asked."""
    private = [hers.address, hers.second, hers.payee, hers.label, hers.wallet_name, hers.account]
    private += [*hers.plans, *hers.links, hers.watch, *hers.notices, hers.nonce]
    said, known = json.dumps(answer).lower(), json.dumps(asked).lower()
    assert [it for it in private if it.lower() in said and it.lower() not in known] == [], asked


async def try_every_tool(bob, hers):
    tools = {it.name: it.input_schema for it in (await bob.client.list_tools()).tools}
    listed = {it.get("tool", it)["name"] for it in json.loads(LISTING.read_bytes())["tools"]}
    assert set(TOOLS) == set(tools) >= listed
    borrowed = {
        "wallet": ([hers.address, hers.wallet_name], "unknown_wallet"),
        "owner": ([hers.address], "unknown_argument"),
        "plan_id": ([hers.plans[1], hers.plans[-1]], "unknown_plan"),
        "plan_ids": ([hers.plans[2:4]], "unknown_plan"),
        "replaces": ([hers.plans[1]], None),
        "before": ([hers.plans[1]], None),
        "receiver": ([hers.label, hers.wallet_name], None),
        "watch_id": ([hers.watch], "unknown_watch"),
        "nonce": ([hers.nonce], "unknown_link"),
    }
    wrong = []
    for name, schema in tools.items():
        tries = [(TOOLS[name], None)]
        for argument, (values, refusal) in borrowed.items():
            if argument in schema["properties"] or argument == "owner":
                tries += [(TOOLS[name] | {argument: it}, refusal) for it in values]
        for arguments, refusal in tries:
            answer = (await bob.client.call_tool(name, arguments)).structured_content
            assert_tells_nothing(answer, [name, arguments], hers)
            assert answer.get("owner") in (None, bob.address), (name, arguments)
            if refusal not in (None, got := answer.get("code")) or got in BROKEN:
                wrong.append((name, arguments, answer))
    assert wrong == []

    # What a chain shows of an address is public, and her plans are not.
    for name in ("get_positions", "get_history"):
        asked = {"address": hers.address}
        assert_tells_nothing(await bob.call(name, **asked), asked, hers)
    for smuggled in ("wallet", "owner"):
        arguments = TOOLS["prepare_deposit"] | {smuggled: hers.address}
        watch = {"when": "plan_half_done", "request": "prepare_deposit", "arguments": arguments}
        assert (await bob.refused("set_watch", **watch))["code"] == "invalid_argument"


async def try_every_route(bob, hers, everything):
    plans = [await bob.deposit(amount) for amount in ("7", "8", "9")]
    await bob.enter()
    his = SimpleNamespace(
        token=plans[0]["url"].partition("#")[2],
        group_token=(await grouped(bob, *plans[1:]))["url"].partition("#")[2],
        nonce=await bob.nonce("Another"),
        key=bob.key,
    )
    table = routes(hers, his)
    async with site_in_process(everything) as site:
        await add_oauth(site.app, site.context, bob.origin)
        paths = {it for it in openapi(site.app)["paths"] if not it.startswith("/sandbox/")}
    assert set(table) | OPEN_ROUTES == paths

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
        assert_tells_nothing(response.json(), [path, body], hers)
        if (None if response.is_success else code(response)) != refusal:
            wrong.append((path, response.text))
    assert wrong == []


@pytest.mark.timeout(300)
async def test_a_second_person_reads_and_changes_nothing_of_the_first_s(people, everything, chain):
    (ann, bob), spent = people, spending(chain)
    hers = await furnish(ann, chain)
    before = await as_she_sees_it(ann, hers)
    await try_every_tool(bob, hers)
    await try_every_route(bob, hers, everything)
    assert await as_she_sees_it(ann, hers) == before
    assert spent() == 321 * 10**6
