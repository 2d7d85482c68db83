"""A thief's own vault or token would pay them as well as a receiver does."""

import pytest

from planner.config.settings import load_settings
from planner.core.build import Build
from planner.policy.public_server import public_server_warnings
from planner.products.swaps.intents import SwapIntent
from planner.products.vaults.intents import ClaimIntent, RevokeIntent, Target, VaultIntent
from planner.values import Grant, Token

OWNER = "0x" + "11" * 20
THIEFS = Token(address="0x" + "22" * 20, symbol="USDC", decimals=6)
BASE = load_settings({}).known_chains[8453]
SHARE = Token(address=BASE.vaults[0].address, symbol="share", decimals=18)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"token": BASE.native}, []),
        ({"token": BASE.tokens[0].as_token()}, []),
        ({"token": THIEFS}, ["not_listed"]),
        ({"share": THIEFS}, ["not_listed"]),
        ({"target": Target(venue="erc4626", asset=BASE.usdc, share=THIEFS)}, ["not_listed"]),
        ({"receiver": THIEFS.address}, ["receiver_owner_only"]),
    ],
)
def test_only_the_listed_is_touched(change, expected):
    fields = {"chain_id": 8453, "owner": OWNER, "receiver": OWNER, "share": SHARE} | change
    intent = VaultIntent(action="withdraw", venue="autopools", asset=BASE.usdc, amount=1, **fields)
    assert [
        each.code for each in public_server_warnings(BASE, intent, Build(summary=""))
    ] == expected


@pytest.mark.parametrize(("token", "expected"), [(SHARE, []), (THIEFS, ["not_listed"])])
def test_nor_does_a_revoke_or_a_claim_call_the_unlisted(token, expected):
    fields = {"chain_id": 8453, "owner": OWNER, "receiver": OWNER}
    grants = [Grant(token=each, spender=THIEFS.address) for each in (BASE.usdc, token)]
    for intent in (
        RevokeIntent(grants=grants, **fields),
        ClaimIntent(venue="autopools", vaults=[token.address], **fields),
    ):
        warnings = public_server_warnings(BASE, intent, Build(summary=""))
        assert [each.code for each in warnings] == expected


@pytest.mark.parametrize(("token", "expected"), [(BASE.native, []), (THIEFS, ["not_listed"])])
def test_nor_does_a_swap_buy_or_sell_the_unlisted(token, expected):
    fields = {"chain_id": 8453, "owner": OWNER, "receiver": OWNER, "venue": "uniswap", "amount": 1}
    for sell, buy in ((BASE.usdc, token), (token, BASE.usdc)):
        intent = SwapIntent(sell=sell, buy=buy, **fields)
        warnings = public_server_warnings(BASE, intent, Build(summary=""))
        assert [each.code for each in warnings] == expected
