"""What differs after version 3.0, of which no bytecode is published: from answers given here."""

from fractions import Fraction

import pytest
from eth_abi import encode

from planner.chains.evm.abi.codec import address_topic, to_hex
from planner.chains.evm.abi.records import Log
from planner.chains.evm.abi.reverts import ERROR, PANIC, explain_revert
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.builtin import builtin_chains
from planner.config.catalog import Chain
from planner.core.head import Head
from planner.products.vaults.insights import Unknown
from planner.products.vaults.interface import VaultTokens
from planner.values import ZERO_ADDRESS, Token
from planner.venues.aave import abi, reserves
from planner.venues.aave.books import book
from planner.venues.aave.insights import yield_of
from planner.venues.aave.loans import loan_of

BASE = Chain(id=8453, **builtin_chains()["8453"])
POOL = reserves.pool_of(BASE)
HOLDER, PROVIDER, ORACLE = ("0x" + digit * 40 for digit in "123")
SHARE = Token(
    address=next(it.address for it in BASE.vaults if it.symbol == "aUSDC"),
    symbol="aUSDC",
    decimals=6,
)
# The third reserve, with a liquidation threshold of 80%.
RESERVE = reserves.Reserve(POOL, VaultTokens(BASE.usdc, SHARE), 2, 8_000 << 16, rate=0, treasury=0)


@pytest.mark.parametrize(
    ("number", "selector", "words"),
    [
        ("26", "2c5211c6", "nothing for Aave"),
        ("27", "90cd6f24", "switched this token off"),
        ("28", "6d305815", "frozen"),
        ("29", "d37f5f1c", "paused"),
        ("32", "47bc4b2c", "more than this wallet has"),
        ("35", "6679996d", "loan"),
        ("51", "f58f733a", "limit on deposits"),
    ],
)
def test_a_number_and_a_custom_error_get_the_same_words(number, selector, words):
    old = explain_revert(ERROR.encode(number), abi.ERRORS)
    assert words in old
    assert explain_revert(bytes.fromhex(selector), abi.ERRORS) == old


def test_an_underflow_is_put_down_to_cash():
    assert "too little cash" in explain_revert(PANIC.encode(0x11), abi.ERRORS)


def test_a_gift_to_the_a_token_cannot_be_withdrawn():
    values = dict(zip(reserves.cash_reads(RESERVE), (1_000, 700), strict=True))
    assert reserves.cash(RESERVE, Readings(Head(0, 0, 0), values, {})) == 700


def test_the_apy_matches_a_published_reading():
    assert f"{yield_of(41563949235092270501610553).base:.3f}" == "4.244"
    assert isinstance(yield_of(2**128 - 1), Unknown)


def in_e_mode(members, price=10**8):
    """A debt of $1,000 at a health factor of 2, in a category whose threshold is 95%."""
    answers = {
        Read(POOL, abi.USER_CONFIGURATION, (HOLDER,)): 0b10_00_01,
        Read(POOL, abi.ACCOUNT_DATA, (HOLDER,)): (0, 1_000 * 10**8, 0, 0, 0, 2 * 10**18),
        Read(POOL, abi.USER_E_MODE, (HOLDER,)): 1,
        Read(POOL, abi.E_MODE_DATA, (1,)): (9_000, 9_500, 10_100, ZERO_ADDRESS, ""),
        Read(POOL, abi.E_MODE_COLLATERAL, (1,)): members,
        Read(POOL, abi.PROVIDER): PROVIDER,
        Read(PROVIDER, abi.ORACLE): ORACLE,
        Read(ORACLE, abi.ASSET_PRICE, (RESERVE.asset,)): price,
    }
    return loan_of(ReadSet(BASE, answers), RESERVE, HOLDER)


def test_a_bitmap_says_who_is_in_an_e_mode_category():
    after = [in_e_mode(members).after(1_000 * 10**6) for members in (0b100, 0b011)]
    assert after == [Fraction("1.05"), Fraction("1.2")]


@pytest.mark.parametrize("price", [0, None])
def test_collateral_with_no_price_is_not_free_to_leave(price):
    assert isinstance(in_e_mode(0b100, price), Unknown)


@pytest.mark.parametrize(("revision", "shares"), [(8, [67, 67]), (9, [66, 68])])
def test_the_ledger_rounds_as_the_pool_does(revision, shares):
    own, asset = address_topic(HOLDER), address_topic(RESERVE.asset)

    def log(address, topics, *words):
        data = to_hex(encode(["uint256"] * len(words), words))
        return Log(address=address, topics=topics, data=data)

    logs = [
        log(SHARE.address, (abi.MINT_TOPIC, own, own), 100, 0, abi.RAY * 3 // 2),
        log(POOL, (abi.SUPPLY_TOPIC, asset, own, address_topic(ZERO_ADDRESS)), 0, 100),
        log(POOL, (abi.WITHDRAW_TOPIC, asset, own, own), 101),
    ]
    assert [it.shares for it in book(RESERVE, HOLDER, revision).flows(logs)] == shares
