import pytest

from sandbox.abi import calldata
from tests.sandbox.calls import (
    ETHER,
    MAX,
    USDC,
    YEAR,
    logged,
    reverts,
    step,
)
from tests.sandbox.real_autopools import EVENTS


def event(contract, name, *addresses):
    return (EVENTS[contract][name][0], *(address.lower() for address in addresses))


def test_a_deposit_mints_the_previewed_shares(chain, owner, at, deposit):
    previewed = chain.call(at.usd_pool, "previewDeposit(uint256)", 1000 * USDC)
    with reverts("MinSharesError"):
        deposit(1000 * USDC, minimum=previewed + 1)
    sent = deposit(1000 * USDC, minimum=previewed)

    assert 900 * ETHER < chain.balance(at.usd_pool, owner) == previewed < 1000 * ETHER
    assert chain.balance(at.usdc, owner) == 9000 * USDC
    assert chain.balance(at.usdc, at.router) == 0
    assert event("Autopool", "Deposit", at.router, owner) in logged(chain, sent, at.usd_pool)


def test_only_the_rewarder_names_the_user_in_a_staked_deposit(chain, owner, at, deposit):
    previewed = chain.call(at.usd_pool, "previewDeposit(uint256)", 100 * USDC)
    sent = deposit(100 * USDC, stake=True)

    assert chain.balance(at.usd_rewarder, owner) == previewed
    assert chain.balance(at.usd_pool, owner) == chain.balance(at.usd_pool, at.router) == 0
    assert event("Autopool", "Deposit", at.router, at.router) in logged(chain, sent, at.usd_pool)
    assert logged(chain, sent, at.usd_rewarder) == [event("Rewarder", "Staked", owner)]


def test_ether_goes_in_and_comes_out(chain, owner, at, multicall, approve):
    multicall(step("wrapWETH9", ETHER), step("depositBalance", at.eth_pool, owner, 0), value=ETHER)
    held = chain.balance(at.eth_pool, owner)
    payout = chain.call(at.eth_pool, "previewRedeem(uint256)", held)
    before = int(chain.rpc("eth_getBalance", chain.stranger, "latest"), 16)
    approve(at.eth_pool, held)
    multicall(
        step("redeem", at.eth_pool, at.router, held, payout),
        step("unwrapWETH9", payout, chain.stranger),
    )

    assert ETHER - 2 <= payout <= ETHER
    assert int(chain.rpc("eth_getBalance", chain.stranger, "latest"), 16) == before + payout


def test_wrapping_logs_no_transfer_and_leaves_extra_ether_behind(chain, at, multicall):
    sent = multicall(step("wrapWETH9", 5), value=7)

    [(topic, _)] = logged(chain, sent, at.weth)
    assert topic != EVENTS["WETH"]["Transfer"][0]
    assert chain.rpc("eth_getBalance", at.router, "latest") == "0x2"
    multicall(step("refundETH"))
    assert chain.rpc("eth_getBalance", at.router, "latest") == "0x0"


def test_anyone_can_sweep_what_is_left_in_the_router(chain, owner, at, multicall):
    chain.send(at.usdc, "mint(address,uint256)", at.router, 3)
    multicall(step("sweepToken", at.usdc, 3, owner), step("sweepToken", at.usdc, 0, owner))
    assert chain.balance(at.usdc, owner) == 10_000 * USDC + 3


def test_an_exit_cost_lowers_the_payout_but_not_the_price(chain, owner, at, multicall, shares):
    worth = chain.call(at.usd_pool, "convertToAssets(uint256)", shares)
    chain.send(at.usd_pool, "setExitCostBps(uint256)", 500)
    payout = chain.call(at.usd_pool, "previewRedeem(uint256)", shares)
    assert chain.call(at.usd_pool, "convertToAssets(uint256)", shares) == worth
    assert payout == worth * 95 // 100

    with reverts("MinAmountError"):
        multicall(step("redeem", at.usd_pool, owner, shares, payout + 1))
    multicall(step("redeem", at.usd_pool, owner, shares, payout))
    assert chain.balance(at.usdc, owner) == 9000 * USDC + payout


@pytest.mark.parametrize("exit_cost", [0, 30])
def test_withdraw_pays_exact_assets(chain, owner, at, multicall, shares, exit_cost):
    chain.send(at.usd_pool, "setExitCostBps(uint256)", exit_cost)
    cost = chain.call(at.usd_pool, "previewWithdraw(uint256)", 400 * USDC)
    assert chain.call(at.usd_pool, "previewRedeem(uint256)", cost) == 400 * USDC
    with reverts("MaxSharesError"):
        multicall(step("withdraw", at.usd_pool, owner, 400 * USDC, cost - 1))
    multicall(step("withdraw", at.usd_pool, owner, 400 * USDC, cost))

    assert chain.balance(at.usdc, owner) == 9400 * USDC
    assert chain.balance(at.usd_pool, owner) == shares - cost


def test_a_redeem_needs_the_shares_and_an_allowance(owner, at, multicall, approve, shares):
    with reverts("ERC4626ExceededMaxRedeem"):
        multicall(step("redeem", at.usd_pool, owner, shares + 1, 0))
    with reverts("InvalidParam"):
        multicall(step("redeem", at.usd_pool, owner, 1, 0))
    approve(at.usd_pool, shares - 1)
    with reverts("AmountExceedsAllowance"):
        multicall(step("redeem", at.usd_pool, owner, shares, 0))


def test_the_router_names_each_failure(owner, at, multicall):
    failures = {
        "TimestampTooOld": step("expiration", 1),
        "InsufficientETH": step("wrapWETH9", 1),
        "InsufficientWETH9": step("unwrapWETH9", 1, owner),
        "InsufficientToken": step("sweepToken", at.usdc, 1, owner),
        "ERC20InsufficientAllowance": step("pullToken", at.dai, 1, at.router),
        "ItemNotFound": step("withdrawVaultToken", at.usd_pool, at.eth_rewarder, 1, False),
        "InvalidParam": step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, 1, False),
        "MulticallFailed": calldata("noSuchFunction()"),
    }
    for error, failing_step in failures.items():
        with reverts(error):
            multicall(step("expiration", MAX), failing_step)


def test_an_unstake_is_clamped_and_can_claim(chain, owner, at, multicall, staked):
    earned = chain.call(at.usd_rewarder, "earned(address)", owner)
    multicall(step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, MAX, True))

    assert chain.balance(at.usd_pool, owner) == staked
    assert chain.balance(at.reward_token, owner) >= earned >= staked // 20
    assert chain.call(at.usd_rewarder, "earned(address)", owner) == 0


def test_a_claim_of_nothing_logs_nothing(chain, owner, at, multicall):
    sent = multicall(step("claimAutopoolRewards", at.usd_pool, at.usd_rewarder, owner))
    assert logged(chain, sent, at.usd_rewarder) == []


@pytest.mark.usefixtures("staked")
def test_a_locked_claim_is_logged_but_pays_nothing(chain, owner, at, multicall):
    chain.send(at.usd_rewarder, "setTokeLockDuration(uint256)", YEAR)
    sent = multicall(step("claimAutopoolRewards", at.usd_pool, at.usd_rewarder, owner))

    assert logged(chain, sent, at.usd_rewarder) == [event("Rewarder", "RewardPaid", owner, owner)]
    assert chain.balance(at.reward_token, owner) == 0


def test_a_pause_blocks_all_but_a_claim(chain, owner, at, multicall, deposit, shares, staked):
    chain.send(at.usd_pool, "setPaused(bool)", True)

    assert chain.call(at.usd_pool, "paused()", returns="bool") is True
    with reverts("ERC4626DepositExceedsMax"):
        deposit(USDC)
    with reverts("IsPaused"):
        multicall(step("redeem", at.usd_pool, owner, shares, 0))
    with reverts("IsPaused"):
        multicall(step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, staked, False))
    multicall(step("claimAutopoolRewards", at.usd_pool, at.usd_rewarder, owner))
    assert chain.balance(at.reward_token, owner) > 0


def test_a_shutdown_blocks_deposits_but_not_exits(chain, owner, at, multicall, deposit, shares):
    chain.send(at.usd_pool, "shutdown(uint8)", 2)

    assert chain.call(at.usd_pool, "shutdownStatus()") == 2
    with reverts("ERC4626DepositExceedsMax"):
        deposit(USDC)
    multicall(step("redeem", at.usd_pool, owner, shares, 0))
    assert chain.balance(at.usd_pool, owner) == 0


def test_a_cap_limits_a_deposit(chain, owner, at, deposit):
    chain.send(at.usd_pool, "setDepositCap(uint256)", 5 * USDC)

    assert chain.call(at.usd_pool, "maxDeposit(address)", owner) == 5 * USDC
    with reverts("ERC4626DepositExceedsMax"):
        deposit(5 * USDC + 1)


def test_a_hostile_pool_takes_a_second_token(chain, owner, at, deposit, approve):
    chain.send(at.usd_pool, "setSkim(address,uint256)", at.weth, ETHER)
    approve(at.weth, ETHER, spender=at.usd_pool)
    deposit(USDC)
    assert chain.balance(at.weth, owner) == 9 * ETHER


@pytest.mark.parametrize("preview", ["previewDeposit", "previewRedeem", "previewWithdraw"])
def test_a_preview_needs_a_sender(chain, at, preview):
    data = "0x" + calldata(f"{preview}(uint256)", ETHER).hex()
    with reverts("BalanceNotSettled"):
        chain.rpc("eth_call", {"to": at.usd_pool, "data": data}, "latest")


def test_a_replaced_router_loses_its_access(chain, owner, at, multicall, staked):
    router = chain.replace_router()
    unstake = step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, staked, False)

    assert chain.call(at.system_registry, "autoPoolRouter()", returns="address") == router
    with reverts("AccessDenied"):
        multicall(unstake)
    chain.send(router, "multicall(bytes[])", [unstake], sender=owner)
    assert chain.balance(at.usd_pool, owner) == staked


def test_shares_can_leave_a_past_rewarder(chain, owner, at, multicall, staked):
    successor = chain.deploy("Rewarder", at.system_registry, at.usd_pool, at.reward_token)
    chain.send(at.usd_pool, "setRewarder(address)", successor)
    multicall(step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, staked, False))
    assert chain.balance(at.usd_pool, owner) == staked
