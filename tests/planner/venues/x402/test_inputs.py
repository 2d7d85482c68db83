"""The sheet's vector, and what is refused: settings, queries and offers."""

import json

import pytest
from fastapi import Response

from planner.chains.evm.abi.codec import to_hex
from planner.config.settings import load_settings
from planner.diagnosis.run import diagnose
from planner.errors import WetinkError
from planner.venues.x402 import authorization as eip3009
from tests.planner.venues.x402.stories import prepare
from tests.support.sellers import DOMAIN, URL_KEY

SOURCE = {
    "url": f'"https://seller.example/ask?key={URL_KEY}"',
    "price_cap_usd": '"0.05"',
    "network": '"base"',
    "payee": f'"0x{"22" * 20}"',
}


def load(folder, **changes):
    lines = [f"{key} = {value}" for key, value in (SOURCE | changes).items()]
    file = folder / "config.toml"
    file.write_text("\n".join(['venues = ["x402"]', "[x402_sources.news]", *lines]), "utf-8")
    return load_settings({"WETINK_CONFIG": str(file)})


def test_the_published_vector(tmp_path):
    usdc = load(tmp_path).known_chains[8453].usdc.address
    domain = eip3009.domain_of(8453, usdc, "USD Coin", "2")
    signed = eip3009.authorization(
        domain, "0x" + "11" * 20, "0x" + "22" * 20, 10_000, 1_798_000_000, "0x" + "33" * 32
    )
    functions = (eip3009.TRANSFER, eip3009.STATE, eip3009.DOMAIN_SEPARATOR)
    assert [to_hex(it.selector) for it in functions] == ["0xcf092995", "0xe94a0102", "0x3644e515"]
    assert [to_hex(signed.domain_separator), to_hex(signed.digest)] == [
        "0x02fa7265e7c5d81118673727957699e4d68f74cd74b7db77da710fe8a2c7834f",
        "0x740b727cbc011ab168eace31b3c63573f2f7ba6b008f6a6f82e06c4e4918ab36",
    ]
    assert [eip3009.USED, eip3009.CANCELED] == [
        "0x98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5",
        "0x1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81",
    ]


def test_it_has_a_small_budget_and_is_off_for_strangers(tmp_path):
    settings = load(tmp_path)
    assert (settings.is_on("x402"), settings.for_hosting().is_on("x402")) == (True, False)
    assert settings.policy.purchase_budget_usd == 5_000_000
    assert URL_KEY not in repr(settings)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url", f'"http://seller.example/{URL_KEY}"'),
        ("price_cap_usd", "0"),
        ("network", '"atlantis"'),
        ("payee", '"0x12"'),
        ("method", '"delete"'),
        ("headers", '"x"'),
    ],
)
def test_a_bad_source_is_refused_by_its_key(tmp_path, key, value):
    with pytest.raises(WetinkError, match=rf"key x402_sources\.news\.{key}:") as refused:
        load(tmp_path, **{key: value})
    assert URL_KEY not in refused.value.message


async def test_bad_requests_and_offers_are_refused_with_their_cause(buyer, seller, chain):
    async def cause(source="old", query="rain"):
        error = await buyer.refused("prepare_purchase", source=source, query=query)
        assert URL_KEY not in str(error)
        return f"{error['message']} {error['hint']}"

    assert "Choose from: weather, upfront, old" in await cause(source=seller.url)
    for query, words in ((" ", "empty"), ("x" * 501, "501 characters"), ("a\u202eb", "U+202E")):
        assert words in await cause(query=query)
    assert seller.queries == []

    for change, words in (
        ({"network": "base"}, "no payment on Sandbox"),
        ({"asset": chain.addresses.bridged_usdc}, "own USDC"),
        ({"scheme": "upto"}, "no exact price"),
        ({"maxAmountRequired": "-1"}, "above zero"),
        ({"extra": DOMAIN | {"assetTransferMethod": "permit2"}}, "plain signed transfer"),
        ({"extra": DOMAIN | {"name": "GatewayWalletBatched"}}, "not one for USDC"),
    ):
        seller.old_offer = change
        assert words in await cause()
    for reply, words in (
        (Response(status_code=307, headers={"location": f"{seller.url}/weather"}), "no redirect"),
        (Response("<p>" * 800_000, 402), "cannot read"),
        (Response("Free"), "without asking for payment"),
    ):
        seller.instead, seller.queries = reply, []
        assert words in await cause()
        assert seller.queries == [{"q": "rain"}]


async def test_no_offer_can_make_a_stored_plan_unreadable(buyer, seller, chain):
    entry = {
        "scheme": "exact",
        "network": f"eip155:{chain.chain_id}",
        "amount": "1",
        "asset": chain.addresses.usdc,
        "payTo": seller.payee,
        "extra": DOMAIN,
        # Within what the JSON parser takes, until it is nested in a plan.
        "more": json.loads("[" * 196 + "]" * 196),
    }
    seller.instead = Response(json.dumps({"x402Version": 2, "accepts": [entry]}), 402)
    assert (await buyer.status(await prepare(buyer, "old")))["status"] == "prepared"


async def test_check_probes_each_source_without_paying(seller, world, environment, tmp_path):
    seller.old_offer = {"payTo": world.owner}
    report = await diagnose(environment | seller.config(world.config, tmp_path), lambda _: None)
    assert {it.name: it.status for it in report.checks if it.name.startswith("Source")} == {
        "Source weather": "ok",
        "Source upfront": "ok",
        "Source old": "problem",
    }
    assert (seller.payments, URL_KEY in report.model_dump_json()) == ([], False)
