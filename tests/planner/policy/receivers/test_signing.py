"""Saving and removing a receiver by a wallet's signature, and how far that reaches."""

import asyncio
from contextlib import aclosing

import httpx
import pytest
from eth_account import Account

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.rpc.contract_signatures import IS_VALID_SIGNATURE
from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.lifecycle.prepare import draft_plan
from planner.policy.receivers import NEW_SECONDS
from planner.products.saved_receivers import save_receiver
from planner.products.send.resolve import send_intent
from planner.products.signed_receivers import CONTRACT_SECONDS, KEY_SECONDS
from planner.store import receivers as store
from planner.store.console_link import console_token
from tests.planner.policy.receivers.stories import (
    Console,
    SigningSafe,
    by_key,
    by_node,
    code,
    link_wallet,
    new_key,
)
from tests.planner.policy.receivers.test_rule import FRIEND, lookalike
from tests.planner.products.send.stories import THREE
from tests.planner.venues.autopools.envelopes import levels
from tests.support.accounts.delegated import Delegated
from tests.support.hosting import API_KEY, SECRET_KEY
from tests.support.proxy import Raw
from tests.support.stories import wait
from tests.webapp.test_guard import dump
from wetink.process import build_app

ANN, BEN, CY = THREE
STRANGER, NEW = {"receiver_not_owner": "review"}, {"receiver_new": "review"}


def payment(receiver, amount="10"):
    return {"chain": 31337, "token": "USDC", "amount": amount, "receiver": receiver}


async def verdict(agent, receiver, amount="10"):
    return levels(await agent.call("prepare_send", **payment(receiver, amount)))


async def labels(agent, wallet):
    return [each.label for each in await agent.tool_context.context.receivers.for_wallet(wallet)]


@pytest.fixture
async def linking(start_agent, owner):
    """An agent that can link wallets, with the person's as the default."""
    agent = await start_agent(WETINK_OWNER="")
    await link_wallet(agent, owner)
    return agent


async def test_a_signature_does_one_thing_once_in_time_and_here(
    start_agent, chain, owner, environment, tmp_path
):
    agent = await start_agent(WETINK_SECRET_KEY=SECRET_KEY)
    console, sign = await Console.of(agent), by_node(chain)
    saving = await console.ask(owner, "Ann", ANN.lower(), only_token="usdc", least="5")
    assert saving["typed_data"]["message"] | {"nonce": "", "expires": "", "action": ""} == {
        "label": "Ann", "receiver": ANN, "chain": "Sandbox (31337)", "wallet": owner,
        "takes": f"at least 5 USDC ({chain.addresses.usdc})",
        "nonce": "", "expires": "", "action": "",
    }  # fmt: skip
    signature = sign(saving)

    twin = await start_agent(WETINK_SECRET_KEY=SECRET_KEY, WETINK_STATE_DIR=str(tmp_path / "twin"))
    if "WETINK_DATABASE_URL" not in environment:
        async with httpx.AsyncClient() as twin.http:
            elsewhere = await Console.of(twin)
            assert code(await elsewhere.hand_in(saving, signature)) == "unknown_request"
            theirs = await elsewhere.ask(owner, "Ann", ANN, only_token="usdc", least="5")
            assert code(await elsewhere.hand_in(theirs, signature)) == "bad_signature"

    both = await asyncio.gather(*(console.hand_in(saving, signature) for _ in range(2)))
    assert sorted(each.json().get("code", "done") for each in both) == ["done", "request_used"]
    assert await verdict(agent, "ann") == NEW
    assert await verdict(agent, "ann", "4") == {"receiver_below_least": "halt"}

    removing = await console.ask(owner, "ann")
    assert code(await console.hand_in(removing, signature)) == "bad_signature"
    await console.change(sign, owner, "ann")
    assert code(await console.hand_in(saving, signature)) == "request_used"
    assert await verdict(agent, ANN) == STRANGER

    late = await console.ask(owner, "Ann", ANN)
    wait(agent, chain, KEY_SECONDS)
    for request in (late, saving):
        assert code(await console.hand_in(request, sign(request))) == "request_expired"
    await console.change(sign, owner, "Ann", ANN)
    wait(agent, chain, NEW_SECONDS)
    assert await verdict(agent, "Ann") == {}


async def test_the_links_alone_save_no_receiver(linking, chain, owner, environment):
    agent, thief, context = linking, Account.create(), linking.tool_context.context
    await link_wallet(agent, thief.address, "savings")
    plan = await agent.call("prepare_send", **payment("savings"))
    assert levels(plan) == STRANGER
    assert "does not show whose it is" in plan["warnings"][0]["message"]
    page, console = await agent.caller(plan), await Console.of(agent)
    assert (await page.view())["payees"][0]["name"] is None
    assert "savings" not in plan["summary"]

    await context.key_values.seal_key()
    before = dump(environment)
    on_page = await page.ok("ask-to-save", address=thief.address, label="Mum")
    in_console = await console.ask(owner, "Mum", thief.address)
    own = await console.ask(thief.address, "Mum", FRIEND)
    for request in (on_page, in_console):
        for signature in ("0x", "0x" + "1b" * 65, by_key(thief)(request), by_key(thief)(own)):
            assert code(await console.hand_in(request, signature)) == "bad_signature"
            posted = {"ticket": request["ticket"], "signature": signature}
            assert code(await page.post("receiver-signed", **posted)) == "bad_signature"
    spliced = {
        "ticket": f"{in_console['ticket'].rpartition('.')[0]}.{own['ticket'].split('.')[-1]}"
    }
    assert code(await console.hand_in(spliced, by_key(thief)(own))) == "unknown_request"
    # A link reaches its own wallet and its own payees, and no other.
    posted = {"ticket": own["ticket"], "signature": by_key(thief)(own)}
    assert code(await page.post("receiver-signed", **posted)) == "unknown_wallet"
    assert code(await page.post("ask-to-save", address=ANN, label="Mum")) == "unknown_receiver"
    assert code(await console.asking(ANN, "Mum", thief.address)) == "unknown_wallet"
    assert dump(environment) == before

    # Nor does paying it, or any tool that is given the address and a name for it.
    await page.sign_all(chain)
    given = payment(thief.address) | {"to_chain": 31337, "vault": "sbUSD", "wait_seconds": 0}
    given |= {"plan_id": plan["plan_id"], "name": "Mum", "label": "Mum", "address": thief.address}
    answered = set()
    for tool in (await agent.client.list_tools()).tools:
        schema = tool.input_schema
        arguments = dict.fromkeys(schema.get("required", ()), thief.address)
        arguments |= {name: given[name] for name in schema["properties"] if name in given}
        if not (await agent.client.call_tool(tool.name, arguments)).is_error:
            answered.add(tool.name)
    assert {"prepare_send", "prepare_cash_out", "wallet_connect", "wallet_status"} <= answered
    wait(agent, chain, NEW_SECONDS)
    assert await context.receivers.all() == ()
    assert await verdict(agent, "savings", "11") == STRANGER


async def test_what_a_linked_address_signs_holds_for_it_alone(linking, chain, owner, monkeypatch):
    agent, thief, second = linking, new_key(chain), Account.create().address
    context, console = agent.tool_context.context, await Console.of(agent)
    await link_wallet(agent, thief.address, "Ann")
    monkeypatch.setattr(store, "MOST_RECEIVERS", 3)
    for label, address in (("Mum", second), ("Ben", lookalike(BEN)), ("Cy", lookalike(CY))):
        await console.change(by_key(thief), thief.address, label, address)
    assert code(await console.asking(thief.address, "More", FRIEND)) == "too_many_receivers"
    wait(agent, chain, NEW_SECONDS)

    listed = (await agent.call("wallet_status"))["receivers"]
    assert [(it["label"], it["wallet"]) for it in listed] == [
        (n, "Ann") for n in ("Ben", "Cy", "Mum")
    ]

    # It vouches for nothing, shuts out nothing and takes no label or room from another.
    refusal = await agent.refused("prepare_send", **payment("Mum"))
    assert (refusal["code"], thief.address in refusal["message"]) == ("unknown_receiver", True)
    assert await verdict(agent, second) == await verdict(agent, BEN) == STRANGER
    await console.change(by_node(chain), owner, "Ben", BEN)
    await save_receiver(context, "Cy", CY, 31337)
    assert code(await console.asking(thief.address, "Ben", signed_on=31337)) == "unknown_receiver"
    await console.change(by_key(thief), thief.address, "Ben")
    assert await labels(agent, owner) == ["Cy", "Ben"]
    assert await verdict(agent, lookalike(BEN)) == {"receiver_lookalike": "halt"}

    # A linked lookalike costs the real address a tick, and a saved label wins over its name.
    await link_wallet(agent, lookalike(ANN), "Ann")
    assert await verdict(agent, ANN) == {"receiver_lookalike": "review"}
    saved = await console.change(by_node(chain), owner, "Ann", ANN)
    assert lookalike(ANN) in saved["caution"]
    plan = await agent.call("prepare_send", **payment("ann"))
    assert (plan["effects"][-1]["party"], levels(plan)) == (ANN, NEW)
    await link_wallet(agent, lookalike(FRIEND))
    await save_receiver(context, "Kraken", FRIEND, 31337)
    assert "Kraken" in await labels(agent, owner)


async def test_saving_frees_a_plan_that_was_stopped_after_it_was_prepared(under, chain, owner):
    agent, sign = await under("saved_receivers_only = true"), by_node(chain)
    console = await Console.of(agent)
    await console.change(sign, owner, "Ann", ANN)
    page = await agent.caller(await agent.call("prepare_send", **payment("Ann")))
    await console.change(sign, owner, "Ann")
    assert levels(await page.view()) == {"receiver_not_saved": "halt"}
    request = await page.ok("ask-to-save", address=ANN, label="Annie")
    await page.ok("receiver-signed", ticket=request["ticket"], signature=sign(request))
    await page.sign_all(chain)
    assert chain.balance(chain.addresses.usdc, ANN) == 10_000_000


async def test_the_terminal_comes_first_in_either_order(agent, chain, owner):
    context, console, sign = agent.tool_context.context, await Console.of(agent), by_node(chain)
    await save_receiver(context, "Kraken", FRIEND, 31337, "USDC", "10")
    for refusal, label, address in [
        ("receiver_exists", "KRAKEN", ANN),
        ("receiver_exists", "No minimum", FRIEND),
        ("receiver_lookalike", "Other", lookalike(FRIEND)),
        ("receiver_lookalike", "Other", lookalike(owner)),
        ("receiver_unsafe", "Other", chain.addresses.usdc),
        ("receiver_is_owner", "Me", owner),
        ("invalid_label", "kraken.eth", ANN),
        ("unknown_receiver", "Kraken", None),
    ]:
        assert code(await console.asking(owner, label, address)) == refusal, label

    for label, address in (("Ann", ANN), ("Ben", BEN), ("Cy", lookalike(CY))):
        await console.change(sign, owner, label, address)
    page = await agent.caller(await agent.call("prepare_send", **payment("Ann")))
    await save_receiver(context, "ann", chain.stranger, 31337)
    await save_receiver(context, "Strict", BEN, 31337, "USDC", "50")
    await save_receiver(context, "True Cy", CY, 31337)
    assert await labels(agent, owner) == ["ann", "Kraken", "Strict", "True Cy"]
    assert levels(await page.view()) == {"receiver_changed": "halt"}
    assert await verdict(agent, BEN) == {"receiver_below_least": "halt"}
    assert await verdict(agent, CY) == NEW
    (mine,) = (await console.post()).json()["wallets"]
    assert [each["gives_way_to"] for each in mine["receivers"]] == ["ann", "Strict", "True Cy"]
    # What release 0.1.0 reads holds no wallet's entry, and no field that it would refuse.
    assert '"wallet"' not in await context.key_values.get("receivers")


@pytest.mark.parametrize("version", ["1.3.0", "1.4.1"])
async def test_a_safe_saves_once_enough_have_signed(start_agent, chain, new_proxy, version):
    safe, proxy = SigningSafe(chain, version), new_proxy()
    agent = await start_agent(WETINK_OWNER=safe.address, WETINK_RPC_31337=proxy.url)
    console = await Console.of(agent)
    request = await console.ask(safe.address, "Ann", ANN)
    wait(agent, chain, CONTRACT_SECONDS - 600)
    for early in ("0x", safe.sign(request, 1), by_key(safe._keys[0])(request)):
        assert (await console.hand_in(request, early)).json() == {"done": False}

    proxy.overrides["eth_call"] = lambda _: Raw(b"", 500)
    assert code(await console.hand_in(request, safe.sign(request))) == "rpc_unavailable"
    assert await labels(agent, safe.address) == []
    proxy.overrides.clear()
    assert (await console.hand_in(request, safe.sign(request))).json() == {"done": True}
    assert await verdict(agent, "Ann") == NEW
    # The same address on another chain may have other signers.
    assert await agent.tool_context.context.receivers.for_wallet(safe.address, 1) == ()

    if version == "1.4.1":
        removal = await console.ask(safe.address, "Ann", signed_on=31337)
        safe.sign_on_chain(removal)
        assert (await console.hand_in(removal, "0x" + "ab" * 32)).json() == {"done": True}
        assert await labels(agent, safe.address) == []


async def test_other_kinds_of_account(linking, chain):
    console, upgraded = await Console.of(linking), Delegated(chain)
    for name, address in (("upgraded", upgraded.address), ("new", BEN), ("careless", CY)):
        await link_wallet(linking, address, name)
    request = await console.change(by_key(upgraded._key), upgraded.address, "Ann", ANN)
    assert not request["slow"]

    undeployed = await console.hand_in(await console.ask(BEN, "Ann", ANN), "0x" + "ab" * 400)
    assert "is not a contract on Sandbox" in undeployed.json()["message"]

    # PUSH32 yes, PUSH0, MSTORE, PUSH1 32, PUSH0, RETURN.
    yes = to_hex(IS_VALID_SIGNATURE.selector.ljust(32, b"\0"))[2:]
    chain.rpc("anvil_setCode", CY, f"0x7f{yes}5f5260205ff3")
    careless = await console.hand_in(await console.ask(CY, "Ann", ANN), "0x")
    assert code(careless) == "wallet_signs_anything"
    assert len(await linking.tool_context.context.receivers.all()) == 1


@pytest.mark.parametrize(
    ("api_key", "only", "expected"),
    [
        (API_KEY, "false", ["receiver_new"]),
        (API_KEY, "true", ["receiver_not_saved"]),
        ("", "false", ["receiver_owner_only"]),
    ],
    ids=["team", "strict team", "strangers"],
)
async def test_a_hosted_server(environment, policy_file, chain, owner, api_key, only, expected):
    config = policy_file(f"saved_receivers_only = {only}")
    variables = {"WETINK_API_KEY": api_key, "WETINK_OWNER": "", "WETINK_CONFIG": config}
    async with aclosing(Context(load_settings(environment | variables).for_hosting())) as context:
        transport = httpx.ASGITransport(await build_app(context, Follower(context)))
        async with httpx.AsyncClient(transport=transport) as http:
            link = console_token(await context.seal_key(), owner)
            console = await Console.entered(http, "http://127.0.0.1:8737", link)
            assert code(await console.asking(chain.stranger, "Ann", ANN)) == "unknown_wallet"
            if api_key:
                await console.change(by_node(chain), owner, "Ann", ANN)
            else:
                assert code(await console.asking(owner, "Ann", ANN)) == "no_access"
        intent = await send_intent(context, context.chain(31337), owner, "USDC", [(ANN, "1")])
        plan = await draft_plan(context, intent)
    assert [each.code for each in plan.baseline.warnings] == expected
