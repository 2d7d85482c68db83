"""The Starknet stand-ins refuse, and lose, what the real ones do."""

import pytest

from planner.chains.starknet.felts import u256
from planner.chains.starknet.wallet_api import deposit, invoke, private_request, withdraw
from sandbox.starknet.chain import ANONYMIZER, STRK, USDC
from sandbox.starknet.node import NodeError
from tests.support.person import WalletError
from tests.support.starknet import POOL_FEE, StarknetWallet

UNIT = 10**6


def act(wallet, *actions):
    """The wallet's error code, if any."""
    try:
        wallet.request(**private_request(*actions).model_dump())
    except WalletError as error:
        return error.args[0]["code"]
    return None


def burn(amount, max_fee=1):
    return invoke(ANONYMIZER, [*u256(2**159), *u256(amount), *u256(max_fee), 1000, 7])


def test_the_pool_wants_order_registration_its_fee_and_ten_blocks(starknet):
    wallet = StarknetWallet(starknet, "owner", usdc=10 * UNIT)
    out = withdraw(USDC, 10 * UNIT - 2 * POOL_FEE, wallet.address)
    assert act(StarknetWallet(starknet, "new", registered=False), out) == 118
    assert act(wallet, out, deposit(USDC, UNIT)) == 114
    assert act(wallet, deposit(USDC, UNIT) | {"token": USDC}) == 114
    assert act(wallet, deposit(USDC, 10 * UNIT)) is None
    starknet.mine(10)
    assert act(wallet, out) == 119
    starknet.mine()
    assert act(wallet, withdraw(USDC, starknet.shielded(wallet.address), wallet.address)) == 119
    assert act(wallet, out) is None
    assert starknet.shielded(wallet.address) == 0
    assert starknet.balance(wallet.address) == 10 * UNIT - 2 * POOL_FEE


def test_the_anonymizer_keeps_a_surplus_for_the_next_and_other_tokens_for_good(
    starknet, starknet_wallet
):
    starknet.give_shielded(starknet_wallet.address, 5, STRK)
    thief = StarknetWallet(starknet, "next", shielded=POOL_FEE)
    sent = withdraw(USDC, 10 * UNIT, ANONYMIZER), withdraw(STRK, 5, ANONYMIZER)
    assert act(starknet_wallet, *sent, burn(UNIT, UNIT)) == 163
    assert act(starknet_wallet, *sent, burn(4 * UNIT)) is None
    assert act(thief, burn(6 * UNIT)) is None
    assert (starknet.balance(ANONYMIZER), starknet.balance(ANONYMIZER, STRK)) == (0, 5)


def test_the_node_takes_no_leading_zeros(starknet):
    with pytest.raises(NodeError, match="Invalid params"):
        starknet.node.answer("starknet_getClassHashAt", ["latest", USDC])
