"""Values computed with Polymarket's own client, polymarket-client 0.14.0."""

import base64
from fractions import Fraction

import pytest
from eth_account import Account
from eth_account.messages import encode_typed_data
from hypothesis import given, settings
from hypothesis import strategies as st

from planner.chains.evm.abi.signatures import ORDER, canonical, signer_of
from planner.config.settings import load_settings
from planner.errors import WetinkError
from planner.values import Call
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.credentials import ApiKey, sign_in_message
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.build.amounts import signed_amounts, to_lots
from planner.venues.polymarket.build.book import FeeRate
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE, MarketRef, Outcome
from planner.venues.polymarket.parse import parse_price
from planner.venues.polymarket.wallets import TradingWallet, candidates

OWNER = "0x" + "11" * 20
POLYGON = Contracts(load_settings({}).known_chains[137])
BEACON = TradingWallet("0x574548bC296A44a39a7828343FC262244f37a7e5", "deposit", deployed=True)
TICKS = (100_000, 10_000, 5_000, 2_500, 1_000, 100)


def sample_order(system, wallet=BEACON):
    outcome = Outcome(name="Yes", token_id=str(2**255 - 1))
    market = MarketRef(
        id="1", slug="", question="", condition_id="", system=system, outcomes=(outcome, outcome)
    )
    return messages.plain_order(
        137,
        POLYGON.system(market),
        wallet,
        OWNER,
        token_id=outcome.token_id,
        side="buy",
        amounts=(5_200_000, 10_000_000),
        salt=1,
        milliseconds=1_798_000_000_000,
    )


def test_wallet_addresses():
    assert [each.address for each in candidates(POLYGON, OWNER)] == [
        "0xfAeA0f08159fcF2f573fE24E9E989B0d48f7651B",
        BEACON.address,
        "0x6B503aD95D139BE2A07CD0E8888D71c6403D9C9C",
    ]


@pytest.mark.parametrize(
    ("system", "order_hash", "digest"),
    [
        (
            "v1",
            "eef92c9a24fd3afc4d17a439ec566b634cacf2af30665d085d7569ece25f4f3b",
            "2731d318bce4dfe30bff6ce88be33784e1c2f6fe17144e16b959c8148fc9c6c6",
        ),
        (
            "neg_risk",
            "67b82105fc21b160c72097bfd04b925b1852fe1a40926107667dc958e9fa5a21",
            "68572961df17551e24e87ad6f65d26a99132894d552c39aecd8bb4891a0e82ae",
        ),
        (
            "v2",
            "716e009fe53eb3d0f687762a888204c8aeb50cf4f90bffd924f94237bc647e8f",
            "df279d585802197b13057effaa48073b3c195e1c9e923bfb7e87dacd88f59a59",
        ),
    ],
)
def test_order_hashes_and_digests(system, order_hash, digest):
    order = sample_order(system)
    signed = messages.to_be_signed(order, BEACON)
    assert (order.digest.hex(), signed.digest.hex()) == (order_hash, digest)
    posted = messages.posted_order(signed, "0x" + "ab" * 65, 0)
    assert (len(posted["signature"]), posted["signature"][-4:]) == (2 + 2 * 317, "00ba")
    assert (posted["salt"], posted["side"], posted["expiration"]) == (1, "BUY", "0")


def test_rounding():
    limit = signed_amounts("buy", to_lots(10_129_000), 520_000, 10_000, in_cash=False)
    market = signed_amounts("buy", 10_000_000, 520_000, 10_000, in_cash=True)
    assert (limit, market) == ((5_262_400, 10_120_000), (10_000_000, 19_230_700))
    third = [signed_amounts("buy", ONE, 300_000, tick, in_cash=True)[1] for tick in TICKS]
    assert third == [3_333_000, 3_333_300, 3_333_330, 3_333_333, 3_333_330, 3_333_333]


def test_request_signing():
    key = ApiKey(key="k", secret=base64.urlsafe_b64encode(bytes(32)).decode(), passphrase="p")
    headers = key.headers("POLY", 1_798_000_000, "DELETE", "/order", b'{"orderID":"0x01"}')
    assert headers["POLY_SIGNATURE"] == "H---SO7wT1TfLcbMXSzKDp6j0DVK2jqwtpLMdiBPzb4="


def test_selectors():
    functions = (abi.WRAP, abi.UNWRAP, abi.SPLIT_V1, abi.MERGE_V1, abi.REDEEM_V1, abi.SPLIT_V2)
    functions += (abi.MERGE_V2, abi.REDEEM_V2, abi.PAUSED, abi.PAYOUT_DENOMINATOR, abi.GET_PAYOUT)
    assert " ".join(each.selector.hex() for each in (*functions, abi.ORDER_STATUS)) == (
        "62355638 8cc7104f 72ce4275 9e7212ad 01b7037c 82d3b9f1 5b63685e d217a3cc 2e48152c "
        "dd34de67 4c619e4c 46423aa7"
    )
    assert (abi.ORDER_FILLED[:10], abi.BATCH_EXECUTED[:10]) == ("0xd543adfd", "0xe9cc9bbe")


@settings(max_examples=12)
@given(st.integers(1, ORDER - 1), st.binary(max_size=70), st.integers(0, 3))
def test_digests_and_signers_agree_with_eth_account(secret, data, which):
    typed = [
        messages.to_be_signed(sample_order("v2"), BEACON),
        messages.batch(137, BEACON.address, 7, 99, [Call(to=OWNER, data="0x" + data.hex())] * 2),
        sign_in_message(137, OWNER, 1),
        messages.cancellation(137, BEACON.address, [], "é" + data.hex()),
    ][which]
    key = Account.from_key(secret.to_bytes(32))
    signed = key.sign_message(encode_typed_data(full_message=typed.as_json()))
    whole = bytes(signed.signature)
    assert signer_of(typed.digest, whole) == key.address
    assert canonical(whole[:-1] + bytes([signed.v - 27])) == whole
    assert signer_of(bytes(32), whole) != key.address
    twin = whole[:32] + (ORDER - signed.s).to_bytes(32) + bytes([55 - signed.v])
    assert [signer_of(typed.digest, each) for each in (twin, bytes(65), whole[:64])] == [None] * 3


@given(st.sampled_from(TICKS[:5]), st.integers(1, 999), st.integers(0, 3), st.integers(100, 10**5))
def test_no_price_costs_more_fee_than_the_most_shown(tick, steps, exponent, cents):
    fee, size = FeeRate(Fraction(7, 100), exponent), cents * 10_000
    price = tick * (steps % (ONE // tick - 1) + 1)
    assert fee.on(size * ONE // price, price) <= fee.most_on_cash(size, tick)
    assert fee.on(size, price) <= fee.most_on_shares(size, tick, ONE - tick)


def test_prices_as_people_type_them():
    assert {
        parse_price(each) for each in ("0.52", 0.52, " .520 ", "$0.52", "52c", "52 ¢", "52%")
    } == {520_000}
    for typed in ("52", 1, "0", "0,52", "-0.5", "0.0000001", "nan", "100c"):
        with pytest.raises(WetinkError, match="between 0 and 1"):
            parse_price(typed)
