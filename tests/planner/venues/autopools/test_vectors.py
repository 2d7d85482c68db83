"""Our builder against transactions that the Autopools SDK built from the same readings."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.codec import Function, to_hex
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.prices import LATEST_ROUND
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Chain
from planner.core.build import Terms
from planner.core.head import Head
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Holdings
from planner.values import Token, adapter
from planner.venues.autopools import abi, routing
from planner.venues.autopools.build import build
from planner.venues.autopools.layout import Layout
from planner.venues.autopools.reads import Quote
from planner.venues.erc4626.abi import COOLDOWN
from tests.planner.venues.autopools.envelopes import inner
from tests.sandbox import real_autopools

VECTORS = json.loads(Path(__file__).with_name("autopools-vectors.json").read_text("utf-8"))
CASES = {case["name"]: case for case in VECTORS["cases"]}
AT = VECTORS["addresses"]
CHAIN = Chain(id=VECTORS["chainId"], name="Base", rpc=["http://127.0.0.1:1"])
DEADLINE = int(VECTORS["deadline"])
LAYOUT = Layout(
    router=AT["router"],
    pool_registry=AT["systemRegistry"],
    rewarder=AT["usdRewarder"],
    asset=Token(address=AT["usdc"], symbol="USDC", decimals=6),
    share=Token(address=AT["usdPool"], symbol="usdPool", decimals=18),
)
ETH_LAYOUT = replace(
    LAYOUT,
    rewarder=AT["ethRewarder"],
    asset=Token(address=AT["weth"], symbol="WETH", decimals=18),
    share=Token(address=AT["ethPool"], symbol="ethPool", decimals=18),
)
# The sandbox's contracts never raise these, so `real_autopools` leaves them out.
OTHER_REAL_ERRORS = {
    "PositivePriceRecoupNotCovered(uint256)": "0xa51ad78a",
    "NavOpsInProgress()": "0xc594d9e8",
    "NavDecreased(uint256,uint256)": "0xcaf853f9",
}


def reading(case, call, to=None):
    found = [r for r in case["readings"] if r["call"].startswith(call) and to in (None, r["to"])]
    return int(found[0]["result"]) if found else 0


def built(case, **changes):
    inputs = case["inputs"]
    layout = ETH_LAYOUT if inputs["autopool"] == AT["ethPool"] else LAYOUT
    amount = inputs.get("amount") or inputs.get("assets")
    intent = VaultIntent(
        action=case["builder"].removeprefix("prepare").lower(),
        venue="autopools",
        chain_id=CHAIN.id,
        owner=inputs["owner"],
        asset=layout.asset,
        share=layout.share,
        token=CHAIN.native if inputs.get("asset") == AT["native"] else None,
        amount=amount,
        shares=inputs.get("shares"),
        receiver=inputs.get("receiver", inputs["owner"]),
        stake=inputs.get("stake", False),
        slippage_bps=inputs.get("slippageBps", VECTORS["defaultSlippageBps"]),
    )
    wallet, staked = (reading(case, "balanceOf", to) for to in ("usdPool", "usdRewarder"))
    quote = Quote(
        chain=CHAIN,
        tokens=layout.tokens,
        layout=layout,
        status="open",
        holdings=Holdings(0, wallet, staked),
        allowance=reading(case, "allowance"),
        preview=reading(case, "preview"),
        preview_revert=b"",
        middle=reading(case, "preview"),
        most_deposit=None,
        debt_age=0,
    )
    return build(replace(quote, **changes), intent, Terms(DEADLINE))


def as_vector(call):
    return {"to": call.to, "value": str(call.value), "data": call.data}


def expected(transaction):
    return {key: transaction[key] for key in ("to", "value", "data")}


@pytest.mark.parametrize(
    "name",
    [
        "deposit-direct",
        "deposit-direct-staked-allowance-present",
        "deposit-native-staked",
        "stake",
        "withdraw-shares",
        "withdraw-with-unstake",
    ],
)
def test_approval_and_calldata_equal_the_sdks(name):
    case = CASES[name]
    theirs = [expected(each) for each in (case["approval"], case["transaction"]) if each]
    assert [as_vector(step.call) for step in built(case).steps] == theirs


def test_an_amount_is_withdrawn_exactly_where_the_sdk_redeems_about_that_much():
    case = CASES["withdraw-assets-other-receiver"]
    shares = int(case["figures"]["sharesBurned"])
    ((*_, their_least),) = inner(case["transaction"]["data"], abi.REDEEM)
    assert their_least < 250_000_000

    ours = built(case).steps[-1].call.data
    most = shares * 10_010 // 10_000
    assert inner(ours, abi.WITHDRAW) == [(AT["usdPool"], AT["other"], 250_000_000, most)]


async def test_a_routed_exit_asks_and_sends_what_the_sdk_does_but_at_our_slippage():
    case = CASES["withdraw-routed"]
    (api,) = case["apiCalls"]
    said = {each["call"]: each.get("result") for each in case["readings"]}
    queue = {Read(LAYOUT.pool, abi.WITHDRAWAL_QUEUE): said["getWithdrawalQueue()"]}
    destinations = routing._destinations(ReadSet(CHAIN, queue), LAYOUT)
    tokens, reserves = said["underlyingReserves()"]
    answers = (
        [int(each) for each in said["getDestinationInfo(address)"].values()],
        (tokens, [int(each) for each in reserves]),
        int(said["underlyingTotalSupply()"]),
    )
    readings = Readings(Head(0, 0, 0), dict(zip(destinations[0], answers, strict=True)), {})
    sales = routing._sales(destinations, readings, reading(case, "convertToAssets"))
    del sales[AT["usdc"]]

    async def ask(_name, shape, body):
        assert body == api["request"] | {"slippageBps": 50}
        return adapter(shape).validate_python(api["response"])

    node = SimpleNamespace(chain=CHAIN, services=SimpleNamespace(ask=ask))
    assets = int(case["figures"]["expectedAssets"])
    routes = routing.Routes(await routing._fetch(node, LAYOUT, sales, 50), assets)
    ours = built(case, routes=routes, preview=assets).steps[-1].call
    assert as_vector(ours) == expected(case["transaction"])


def test_selectors_and_topics_are_the_real_contracts():
    def merged(tables):
        return {name: value for table in tables.values() for name, value in table.items()}

    real = merged(real_autopools.FUNCTIONS) | merged(real_autopools.ERRORS) | OTHER_REAL_ERRORS
    ours = [each for each in vars(abi).values() if isinstance(each, Function)]
    ours += map(Function, abi.ERRORS)
    ours += (erc4626.ASSET, erc4626.TOTAL_ASSETS, erc4626.TO_ASSETS, erc4626.TO_SHARES)
    ours += (erc4626.PREVIEW_DEPOSIT, erc4626.PREVIEW_REDEEM, erc4626.PREVIEW_WITHDRAW)
    ours.append(erc4626.MAX_DEPOSIT)
    assert {f.signature: to_hex(f.selector) for f in ours} == {
        f.signature: real[f.signature] for f in ours
    }
    assert real_autopools.EVENTS["Rewarder"]["Staked"][0] == abi.STAKED_TOPIC
    assert real_autopools.EVENTS["Rewarder"]["Withdrawn"][0] == abi.WITHDRAWN_TOPIC
    assert to_hex(COOLDOWN.selector) == "0x35269315"
    assert to_hex(LATEST_ROUND.selector) == "0xfeaf968c"
