import time

import pytest

from sandbox.node import RpcError
from tests.sandbox.calls import ERROR_SELECTORS, ETHER, MAX, ROUTER_SIGNATURES, USDC, reverts, step
from tests.sandbox.real_autopools import EVENTS


@pytest.fixture
def common(chain):
    return {"chainId": chain.chain_id, "systemName": "gen3", "slippageBps": 50}


@pytest.fixture
def quote(ask, at, common):
    def fetch(sell, amount, buy):
        pair = {"sellToken": sell, "sellAmount": str(amount), "buyToken": buy}
        return ask("swap_quote", common | pair | {"taker": at.router}).json()

    return fetch


@pytest.fixture
def swap(quote):
    def build(sell, amount, buy, deadline=MAX):
        quoted = quote(sell, amount, buy)
        data = bytes.fromhex(quoted["tx"]["data"][2:])
        params = (sell, amount, buy, int(quoted["minBuyAmount"]), data, b"", deadline)
        return step("swapTokenBalance", quoted["asyncSwapper"], params)

    return build


@pytest.fixture
def sell_dai(at, approve, multicall):
    def send(swap_step):
        approve(at.dai, 100 * ETHER)
        return multicall(step("pullToken", at.dai, 100 * ETHER, at.router), swap_step)

    return send


@pytest.fixture
def routes(ask, at, common):
    def fetch(asset):
        sale = {"token": at.dai, "amount": str(ETHER), "buyToken": asset}
        [route] = ask("swap_routes", common | {"tokensToLiquidate": [sale]}).json()["results"]
        data = bytes.fromhex(route["data"][2:])
        return [(route["fromToken"], route["toToken"], route["target"], data)]

    return fetch


def preview(chain, pool, shares, routes):
    signature = ROUTER_SIGNATURES["previewRedeemWithRoutes"]
    with pytest.raises(RpcError) as caught:
        chain.call(chain.addresses.router, signature, pool, shares, routes)
    assert caught.value.data[:10] == ERROR_SELECTORS["PreviewRedeemWithRoutesResult"]
    return int(caught.value.data[10:], 16)


def test_a_swap_pays_the_router_which_logs_it(chain, at, swap, sell_dai):
    sent = sell_dai(swap(at.dai, 100 * ETHER, at.usdc))
    assert chain.balance(at.usdc, at.router) == 99_950_000
    assert chain.balance(at.dai, at.router) == 0
    last = chain.rpc("eth_getTransactionReceipt", sent)["logs"][-1]
    assert last["address"] == at.router.lower()
    assert last["topics"][0] == EVENTS["Swapper"]["Swapped"][0]


def test_a_call_that_sends_eth_cannot_swap(chain, at, owner, swap):
    steps = [step("wrapWETH9", ETHER), swap(at.weth, ETHER, at.usdc)]
    with pytest.raises(RpcError, match="SwapFailed"):
        chain.send(at.router, "multicall(bytes[])", steps, sender=owner, value=ETHER)


def test_bought_weth_unwraps(chain, at, swap, approve, multicall):
    before = int(chain.rpc("eth_getBalance", chain.stranger, "latest"), 16)
    approve(at.usdc, 3000 * USDC)
    multicall(
        step("pullToken", at.usdc, 3000 * USDC, at.router),
        swap(at.usdc, 3000 * USDC, at.weth),
        step("unwrapWETH9", 0, chain.stranger),
    )
    after = int(chain.rpc("eth_getBalance", chain.stranger, "latest"), 16)
    assert after - before == ETHER * 9995 // 10_000


def test_a_zap_out_quoted_for_its_preview_reverts_or_strands(
    chain, at, shares, swap, multicall, deposit, approve
):
    previewed = chain.call(at.usd_pool, "previewRedeem(uint256)", shares)
    steps = step("redeem", at.usd_pool, at.router, shares, 0), swap(at.usdc, previewed, at.dai)
    chain.skew_redemption(at.usd_pool, wei=-1)
    with reverts("SwapFailed"):
        multicall(*steps)
    chain.skew_redemption(at.usd_pool, bps=100)
    multicall(*steps)
    assert chain.balance(at.usdc, at.router) == previewed // 100

    deposit(10 * USDC)
    approve(at.usd_pool, ETHER)
    previewed = chain.call(at.usd_pool, "previewRedeem(uint256)", ETHER)
    multicall(step("redeem", at.usd_pool, at.lens, ETHER, 0))
    assert chain.balance(at.usdc, at.lens) == previewed


def test_quotes_expire_by_the_later_clock(chain, at, quote, swap, sell_dai):
    started = int(time.time())
    assert quote(at.dai, ETHER, at.usdc)["expiration"] >= started + 60
    stale = swap(at.dai, 100 * ETHER, at.usdc)
    chain.rpc("evm_increaseTime", 86_400)
    with reverts("SwapFailed"):
        sell_dai(stale)
    with reverts("TimestampTooOld"):
        sell_dai(swap(at.dai, 100 * ETHER, at.usdc, deadline=started))
    sell_dai(swap(at.dai, 100 * ETHER, at.usdc))
    chain.services.quote_seconds = 5
    assert chain.now() + 5 >= quote(at.dai, ETHER, at.usdc)["expiration"] > started + 80_000


@pytest.mark.parametrize(
    ("lie", "error"), [("recipient", "InsufficientBuyAmountReceived"), ("swapper", "NotRegistered")]
)
def test_the_chain_stops_some_lies(chain, at, swap, sell_dai, lie, error):
    chain.services.lie = lie
    with reverts(error):
        sell_dai(swap(at.dai, 100 * ETHER, at.usdc))


@pytest.mark.parametrize(
    ("lie", "left"), [("price", [0, 89_955_000]), ("amount", [10 * ETHER, 99_950_000])]
)
def test_other_lies_go_through(chain, at, swap, sell_dai, lie, left):
    chain.services.lie = lie
    sell_dai(swap(at.dai, 100 * ETHER, at.usdc))
    assert [chain.balance(token, at.router) for token in (at.dai, at.usdc)] == left


def test_an_unknown_token_has_no_quote_and_no_route(ask, at, common, quote):
    assert "No route" in quote(at.reward_token, 1, at.usdc)["error"]
    sale = {"token": at.reward_token, "amount": "1", "buyToken": at.usdc}
    assert ask("swap_routes", common | {"tokensToLiquidate": [sale]}).json()["success"] is False
    assert ask("swap_quote", common).status_code == 400


def test_a_route_makes_an_exit_beyond_idle_cheaper(chain, at, shares, routes, multicall):
    pool = at.usd_pool
    worth = chain.call(pool, "convertToAssets(uint256)", shares)
    chain.deploy_capital(pool, idle_bps=1, routed_cost_bps=10)
    chain.send(pool, "setExitCostBps(uint256)", 80)
    plain, routed = worth * 9920 // 10_000, worth * 9990 // 10_000

    small = [chain.call(pool, f"{f}(uint256)", ETHER) for f in ("previewRedeem", "convertToAssets")]
    assert small[0] == small[1]
    assert chain.call(pool, "previewRedeem(uint256)", shares) == plain
    assert preview(chain, pool, shares, routes(at.weth)) == plain
    assert preview(chain, pool, shares, routes(at.usdc)) == routed
    with reverts("MinAmountError"):
        multicall(step("redeemWithRoutes", pool, at.lens, shares, routed, []))
    with reverts("InvalidAddress"):
        multicall(step("redeemWithRoutes", at.vault, at.lens, shares, 0, []))
    multicall(step("redeemWithRoutes", pool, at.lens, shares, routed, routes(at.usdc)))
    assert chain.balance(at.usdc, at.lens) == routed


@pytest.mark.parametrize("name", ["usd_pool", "eth_pool"])
def test_deployed_capital_is_all_there_and_all_comes_back(chain, at, name):
    pool = getattr(at, name)
    asset = chain.call(pool, "asset()", returns="address")
    total = chain.call(pool, "totalAssets()")
    assert chain.call(pool, "getWithdrawalQueue()", returns="address[]") == ()
    chain.deploy_capital(pool, 5000, 0)
    destination = chain.deploy_capital(pool, 1000, 0)

    idle, debt = total // 10, total - total // 10
    assert chain.call(pool, "getAssetBreakdown()", returns="uint256[4]") == (idle, *[debt] * 3)
    assert chain.call(pool, "totalAssets(uint8)", 2) == total
    assert chain.call(pool, "getWithdrawalQueue()", returns="address[]") == (destination,)
    info = chain.call(pool, "getDestinationInfo(address)", destination, returns="uint256[5]")
    assert (info[0], info[4]) == (debt, chain.call(destination, "underlyingTotalSupply()"))
    assert chain.balance(asset, destination) == debt // 2
    assert chain.balance(at.dai, destination) > 0

    held = chain.balance(pool, chain.deployer)
    chain.send(pool, "redeem(uint256,address,address)", held, at.lens, chain.deployer)
    assert total - 2 <= chain.balance(asset, at.lens) <= total
