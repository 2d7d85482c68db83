"""Polymarket's stand-ins, driven with a real signer and held to the published selectors."""

import json

import httpx
import pytest
from eth_abi import decode, encode
from eth_account import Account
from eth_utils import keccak, to_bytes, to_checksum_address

from sandbox.node import RpcError
from tests.sandbox.test_artifacts import selectors
from tests.sandbox.trader import UNIT, UNLIMITED, Trader
from tests.sandbox.typed_notes import note, signer_of

ORDER_FILLED = "0xd543adfd945773f1a62f74f0ee55a5e3b9b1a28262980ba90b1a89f2ea84d8ee"
APPROVE, UNWRAP = "approve(address,uint256)", "unwrap(address,address,uint256)"
# Each contract's functions, then the first four bytes of its events' topics.
PUBLISHED = {
    "Onramp": ("62355638 2e48152c", ""),
    "Offramp": ("8cc7104f 2e48152c", ""),
    "PolyUsd": ("095ea7b3", "c00a5c84 18b42b68"),
    "ConditionalTokens": ("dd34de67 a22cb465", ""),
    "CtfAdapter": ("72ce4275 9e7212ad 01b7037c", "bbed930d 08c15f31 1daec0b1"),
    "PositionManager": ("4c619e4c", ""),
    "PolyRouter": ("82d3b9f1 5b63685e d217a3cc", "04373eec 8eb905ea 81b466b1"),
    "BinaryModule": ("", "4fd474b7"),
    "PolyExchange": ("46423aa7", "d543adfd"),
    "DepositWallet": ("", "e9cc9bbe"),
    "LegacySafe": ("6a761202", ""),
}
BEACON_BODY = (
    "60195155f3363d3d373d3d363d602036600436635c60da1b60e01b36527fa3f0ad74e5423aebfd80d3ef434657833"
    "5a9a72aeaee59ff6cb3582b35133d50545afa5036515af43d6000803e604d573d6000fd5b3d6000f3"
)
UUPS_BODY = (
    "60095155f3363d3d373d3d363d7f360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc5"
    "45af43d6000803e6038573d6000fd5b3d6000f3"
)


@pytest.fixture
def levers(polymarket):
    return polymarket.levers


@pytest.fixture
def newcomer(levers):
    with httpx.Client(trust_env=False, timeout=30) as http:
        yield Trader(levers, http)


@pytest.fixture
def trader(newcomer, levers):
    """Has a deposit wallet with $100, which the plain v1 exchange may spend."""
    levers.give_cash(levers.deploy_wallet(newcomer.address), 100)
    newcomer.allow(levers.at.exchange, levers.at.ctf)
    return newcomer


def fills(levers, order_id):
    """What the order gave, got and paid in each of its logs."""
    logs = levers.chain.rpc("eth_getLogs", {"fromBlock": "0x0", "topics": [ORDER_FILLED, order_id]})
    return [decode(["uint256"] * 7, to_bytes(hexstr=log["data"]))[2:5] for log in logs]


def test_selectors_and_topics_are_the_published_ones():
    for contract, published in PUBLISHED.items():
        for kind, wanted in zip(("function", "event"), published, strict=True):
            assert {f"0x{each}" for each in wanted.split()} <= {*selectors(contract, kind).values()}


def test_wallets_of_both_forms_are_where_clients_look(levers):
    at, owner = levers.at, levers.chain.owner
    arguments = encode(["address", "address"], [at.wallet_factory, owner])
    for form, code in {
        "beacon": f"6100923d8160233d3973{at.wallet_beacon[2:]}{BEACON_BODY}",
        "uups": f"61007d3d8160233d3973{at.wallet_implementation[2:]}{UUPS_BODY}",
    }.items():
        hashes = keccak(arguments) + keccak(bytes.fromhex(code) + arguments)
        wallet = to_checksum_address(
            keccak(b"\xff" + to_bytes(hexstr=at.wallet_factory) + hashes)[12:]
        )
        assert levers.deploy_wallet(owner, form) == wallet
        assert levers.contracts.owner_of(wallet) == owner
    levers.transfer_wallet(wallet, levers.chain.stranger)
    assert levers.contracts.owner_of(wallet) == levers.chain.stranger


def test_fund_buy_rest_cancel_sell_redeem_and_cash_out(newcomer, levers):
    trader, chain, at, wallet = newcomer, levers.chain, levers.at, newcomer.wallet
    usdc, wrap = chain.addresses.bridged_usdc, "wrap(address,address,uint256)"
    assert trader.submit(type="WALLET-CREATE")["state"] == "STATE_CONFIRMED"
    assert trader.get("relayer", "/deployed", address=wallet, type="WALLET") == {"deployed": True}
    chain.send(usdc, APPROVE, at.onramp, 200 * UNIT, sender=chain.owner)
    chain.send(at.onramp, wrap, usdc, wallet, 200 * UNIT, sender=chain.owner)
    with pytest.raises(RpcError, match="49b8b3ac"):
        chain.send(at.onramp, wrap, chain.addresses.usdc, wallet, 1, sender=chain.owner)
    assert trader.allow(at.exchange, at.ctf)["state"] == "STATE_CONFIRMED"

    order_id, order = trader.sign_order("rain", "BUY", 78 * UNIT, 150 * UNIT)
    reply = trader.post(order)
    assert (reply["orderID"], reply["status"], reply["takingAmount"]) == (
        order_id,
        "matched",
        "100",
    )
    levers.fill(order_id, 20)
    assert fills(levers, order_id) == [
        (52 * UNIT, 100 * UNIT, 1_248_000),
        (10_400_000, 20 * UNIT, 0),
    ]
    assert trader.clob("GET", f"/data/order/{order_id}").json()["size_matched"] == "120"
    assert trader.clob("DELETE", "/order", {"orderID": order_id}).json()["canceled"] == [order_id]
    assert trader.clob("GET", "/data/orders").json() == {"data": [], "next_cursor": "LTE="}

    sold = trader.order("rain", "SELL", 110 * UNIT, 53_900_000, "FOK")
    assert fills(levers, sold["orderID"]) == [(110 * UNIT, 54_900_000, 1_374_950)]
    [held] = trader.get("data", "/v2/positions", user=wallet)["data"]
    # A loss of 2.3 on the shares that were sold, and both fees.
    assert (held["current_size"], held["avg_price"], held["realized_pnl"]) == (10, 0.52, -4.92295)

    levers.resolve("rain", "Yes")
    redeem = "redeemPositions(address,bytes32,bytes32,uint256[])"
    left = 200 * UNIT - 62_400_000 - 1_248_000 + 54_900_000 - 1_374_950 + 10 * UNIT
    trader.batch(
        (at.ctf, "setApprovalForAll(address,bool)", at.adapter, True),
        (at.adapter, redeem, at.pusd, bytes(32), levers.markets["rain"].condition, [1, 2]),
        (at.pusd, APPROVE, at.offramp, left),
        (at.offramp, UNWRAP, usdc, trader.address, left),
    )
    assert (chain.balance(usdc, trader.address), levers.cash(wallet)) == (left, 0)


def test_a_v2_market_trades_splits_merges_and_redeems(trader, levers):
    at, wallet, condition = levers.at, trader.wallet, levers.markets["comet"].condition[:31]
    for spender in (at.exchange_v3, at.router):
        trader.allow(spender, at.position_manager)
    bought = trader.order("comet", "BUY", 10 * UNIT, 76_923_070, "FAK")
    assert fills(levers, bought["orderID"]) == [(10 * UNIT, 80 * UNIT, 0)]
    trader.batch(
        (at.router, "split(bytes31,uint256)", condition, 7 * UNIT),
        (at.router, "merge(bytes31,uint256)", condition, 2 * UNIT),
    )
    redeem = (at.router, "redeem(bytes31,uint256,uint256)", condition, 1, 5 * UNIT)
    assert trader.batch(redeem)["state"] == "STATE_FAILED"
    levers.resolve("comet", "No")
    trader.batch(redeem)
    assert (levers.cash(wallet), levers.shares(wallet, "comet")) == (90 * UNIT, 85 * UNIT)


@pytest.mark.parametrize("real", [False, True])
def test_a_safe_approves_and_trades(newcomer, polymarket, levers, real):
    chain, at, owner = levers.chain, levers.at, newcomer.address
    safe = polymarket.deploy_real_safe(owner) if real else levers.deploy_safe(owner)
    newcomer.wallet, newcomer.signature_type = safe, 2
    assert newcomer.get("gamma", "/public-profile", address=owner) == {"proxyWallet": safe.lower()}
    levers.give_cash(safe, 20)
    chain.rpc("anvil_impersonateAccount", owner)
    chain.rpc("anvil_setBalance", owner, hex(10**18))
    execute = (
        "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)"
    )
    data = keccak(text=APPROVE)[:4] + encode(["address", "uint256"], [at.exchange, 20 * UNIT])
    signature = encode(["address", "uint256"], [owner, 0]) + b"\x01"
    arguments = (at.pusd, 0, data, 0, 0, 0, 0, bytes(20), bytes(20), signature)
    with pytest.raises(RpcError, match="GS025"):
        chain.send(safe, execute, *arguments, sender=chain.stranger)
    chain.send(safe, execute, *arguments, sender=owner)
    newcomer.order("rain", "BUY", 10 * UNIT, 19_230_700, "FOK")
    assert levers.shares(safe, "rain") == 19_230_769


def test_bad_orders_are_refused(trader, levers):
    def refusal(*args, **options):
        return trader.order(*args, **options)["error"]

    resting = ("rain", "BUY", 4 * UNIT, 10 * UNIT)
    _, order = trader.sign_order(*resting)
    assert refusal(*resting, key=Account.create()) == "invalid signature"
    assert trader.post(order | {"makerAmount": "4100000"})["error"] == "invalid signature"
    assert "Invalid payload" in trader.post(order | {"salt": str(order["salt"])})["error"]
    assert trader.post(order | {"signatureType": 0})["error"] == "maker address not allowed"
    assert "tick size" in refusal("rain", "BUY", 4_050_000, 10 * UNIT)
    assert "minimum: 5" in refusal("rain", "BUY", 1_600_000, 4 * UNIT)
    assert "min size: $1" in refusal("rain", "BUY", 520_000, UNIT, "FAK")
    assert "no orders found" in refusal(*resting, "FAK")
    assert "fully filled" in refusal("rain", "BUY", 78 * UNIT, 150 * UNIT, "FOK")
    assert "expiration" in refusal(*resting, "GTD", expiration=levers.chain.now() + 100)
    assert "not enough balance" in refusal("rain", "SELL", 10 * UNIT, 6 * UNIT)
    _, crossing = trader.sign_order("rain", "BUY", 5_200_000, 10 * UNIT)
    assert "crosses book" in trader.post(crossing, postOnly=True)["error"]
    trader.allow(levers.at.neg_risk_exchange, levers.at.ctf)
    assert levers.at.old_neg_risk_adapter in refusal("cup", "BUY", 3_100_000, 10 * UNIT)
    assert levers.orders == {}

    trader.batch((levers.at.pusd, APPROVE, levers.at.old_neg_risk_adapter, UNLIMITED))
    assert trader.order("cup", "BUY", 3_100_000, 10 * UNIT)["status"] == "matched"
    assert trader.post(order)["status"] == "live"
    assert "Duplicated" in trader.post(order)["error"]
    assert "active orders: 4000000" in refusal("rain", "BUY", 96 * UNIT, 240 * UNIT)
    dated = trader.order(*resting, "GTD", expiration=levers.chain.now() + 3600)["orderID"]
    levers.chain.rpc("evm_increaseTime", 7200)
    assert trader.clob("GET", f"/data/order/{dated}").json()["status"] == "CANCELED"
    levers.geoblocked = True
    assert trader.get("geoblock", "")["blocked"] is True
    assert "restricted" in refusal(*resting)


def test_credentials_and_batches_are_checked(trader, levers):
    assert trader.attest("POST", "/auth/api-key").status_code == 400
    assert trader.attest("GET", "/auth/derive-api-key").json() == trader.credentials
    assert trader.attest("GET", "/auth/derive-api-key", Account.create()).status_code == 401
    for age in (-5, 90):
        assert trader.attest("GET", "/auth/derive-api-key", age=age).status_code == 401
    harmless = (levers.at.pusd, APPROVE, levers.at.offramp, 5)
    assert "call blocked" in trader.batch((levers.at.pusd, APPROVE, levers.at.exchange, 5))["error"]
    assert trader.batch(harmless, key=Account.create()) == {"error": "invalid signature"}
    assert "deadline" in trader.batch(harmless, seconds=240)["error"]
    for mishap, state in (("failed", "STATE_FAILED"), ("held", "STATE_NEW")):
        levers.next_batch = mishap
        assert trader.batch(harmless)["state"] == state
    assert levers.contracts.allowance(trader.wallet, levers.at.offramp) == 0
    levers.release()
    assert levers.contracts.allowance(trader.wallet, levers.at.offramp) == 5

    replay, url = levers.submitted[-1], levers.url("relayer") + "/submit"
    key = levers.issue_relayer_key(trader.address)
    headers = {"RELAYER_API_KEY": key, "RELAYER_API_KEY_ADDRESS": trader.address}
    assert trader.http.post(url, json=replay, headers=headers).json() == {"error": "invalid nonce"}
    trader.as_builder("clob", "DELETE", "/auth/builder-api-key").raise_for_status()
    assert "Unauthorized" in trader.batch(harmless)["error"]
    issued = trader.credentials
    trader.credentials = issued | {"secret": trader.builder["secret"]}
    assert trader.clob("GET", "/data/orders").status_code == 401
    trader.credentials = issued
    trader.clob("DELETE", "/auth/api-key").raise_for_status()
    assert trader.clob("GET", "/data/orders").status_code == 401


def test_what_the_api_says_can_differ_from_the_chain(trader, levers):
    buy = ("rain", "BUY", 5_200_000, 10 * UNIT)
    levers.next_order = "refused"
    assert trader.order(*buy)["errorMsg"]
    for mishap, taken in (("lost", 0), ("reply_dropped", 10)):
        levers.next_order = mishap
        with pytest.raises(httpx.TransportError):
            trader.order(*buy)
        assert levers.shares(trader.wallet, "rain") == taken * UNIT

    levers.nex = True
    for mishap, status in (("phantom", "CONFIRMED"), ("failed", "FAILED")):
        levers.next_order = mishap
        reply = trader.order(*buy)
        [trade] = trader.clob("GET", "/data/trades", id=reply["tradeIDs"][0]).json()["data"]
        assert (trade["status"], fills(levers, reply["orderID"])) == (f"TRADE_STATUS_{status}", [])
        assert trader.clob("GET", f"/data/order/{reply['orderID']}").status_code == 404
        levers.settle()
        assert fills(levers, reply["orderID"]) == [(5_200_000, 10 * UNIT, 124_800)]
    assert len(levers.posted) == 5


def test_the_catalogue_and_the_books(newcomer, levers):
    get, levers.page_size = newcomer.get, 3
    by_volume = {"order": "volume24hr", "ascending": "false"}
    first = get("gamma", "/markets/keyset", **by_volume)
    last = get("gamma", "/markets/keyset", **by_volume, after_cursor=first["next_cursor"])
    slugs = [market["slug"] for market in first["markets"] + last["markets"]]
    assert (slugs, "next_cursor" in last) == (["cup", "rain", "comet", "moth"], False)
    weather = get("gamma", "/tags/slug/weather")["id"]
    [closed] = get("gamma", "/markets/keyset", tag_id=weather, closed="true")["markets"]
    assert closed == get("gamma", "/markets/slug/frost") == get("gamma", f"/markets/{closed['id']}")

    [event] = get("gamma", "/public-search", q="Lantern")["events"]
    yes, no = json.loads(event["markets"][0]["clobTokenIds"])
    assert get("clob", "/book", token_id=yes)["asks"][-1] == {"price": "0.52", "size": "100"}
    levers.set_book("rain", asks=[("0.6", 7)])
    assert get("clob", "/book", token_id=no)["bids"] == [{"price": "0.4", "size": "7"}]
    levers.page_size = 100
    history = get("data", "/v2/prices-history", token_id=yes, interval="1d")["data"]
    assert history[-1]["price"] == 0.55
    levers.down.add("clob")
    assert get("clob", "/book", token_id=yes) == {"error": "Service unavailable"}


async def test_wetink_finds_the_stand_ins_and_the_test_wallet_signs(market_agent, market_person):
    wallet = market_person.wallet
    reply = await wallet.request("eth_signTypedData_v4", [wallet.account, json.dumps(note(31338))])
    assert (signer_of(note(31338), reply["result"]), wallet.signed) == (
        wallet.account,
        [note(31338)],
    )
    assert (
        wallet.chain.balance(wallet.chain.addresses.bridged_usdc, wallet.account) == 10_000 * UNIT
    )
    assert "USDC.e" in json.dumps(await market_agent.call("get_positions", chain=31338))
