"""One sandbox chain: the stand-in contracts on it, and the levers that tests and demos pull."""

import time
from dataclasses import dataclass
from fractions import Fraction

import httpx

from sandbox.abi import artifact
from sandbox.cctp import Domain
from sandbox.exhibits import ETH_EXHIBITS, USD_EXHIBITS, set_exhibits
from sandbox.feeds import USD_PRICE_UNIT, Feeds
from sandbox.node import CHAIN_NAMES, Node
from sandbox.services.controls import Services
from sandbox.uniswap import Uniswap

MULTICALL3 = "0xcA11bde05977b3631167028862bE2a173976CA11"
BPS = 10_000
ETHER = 10**18
USDC_DECIMALS = 6
ETH_USD = 3_000
REWARD_USD = Fraction(1, 2)

PLAY_ETH = 100 * ETHER
PLAY_WETH = 10 * ETHER
PLAY_USDC = 10_000 * 10**USDC_DECIMALS
PLAY_DAI = 10_000 * ETHER

SEED_WHOLE_TOKENS = 1_000_000
# A share price of exactly 1 would hide any mix-up of shares and assets.
SEED_GAIN_BPS = 437
# Enough of each token to buy a whole seeded ETH pool.
AGGREGATOR_WHOLE_TOKENS = 10**10


@dataclass(frozen=True)
class Addresses:
    usdc: str
    weth: str
    reward_token: str
    system_registry: str
    pool_registry: str
    router: str
    usd_pool: str
    usd_rewarder: str
    eth_pool: str
    eth_rewarder: str
    vault: str
    dai: str
    swapper: str
    swapper_registry: str
    aggregator: str
    price_feed: str
    lens: str
    messenger: str
    transmitter: str
    minter: str
    bridged_usdc: str


class LocalChain(Node):
    """Making one deploys the contracts on an empty anvil and funds the owner and the stranger."""

    def __init__(self, rpc_url: str, http: httpx.Client, services: Services) -> None:
        super().__init__(rpc_url, http)
        self.services = services
        self.name = CHAIN_NAMES[self.chain_id]
        self._prepare_node()

        usdc = self.deploy("UsdCoin")
        self._weth = self.deploy("WETH")
        self._reward_token = self.deploy("Token", "Sandbox Reward", "sbRWD", 18)
        self._pool_registry = self.deploy("PoolRegistry")
        self._system_registry = self.deploy(
            "SystemRegistry", self._weth, self._pool_registry, self._reward_token
        )
        router = self._install_router()
        usd_pool, usd_rewarder = self.add_pool(usdc, "sbUSD")
        eth_pool, eth_rewarder = self.add_pool(self._weth, "sbETH")
        vault = self.add_vault("PlainVault", usdc, "sbVault")
        dai = self.deploy("Token", "Sandbox Dai", "DAI", 18)
        aggregator = self.deploy("Aggregator")
        swappers = self.call(self._system_registry, "asyncSwapperRegistry()", returns="address")
        swapper = self.deploy("Swapper", aggregator)
        price_feed = self.deploy("PriceFeed", ETH_USD * USD_PRICE_UNIT)
        lens = self.deploy("Lens", self._system_registry)
        # It would work, were it registered.
        self.unregistered_swapper = self.deploy("Swapper", aggregator)
        self.cctp = Domain.deploy(self, usdc)

        self.addresses = Addresses(
            usdc=usdc,
            weth=self._weth,
            reward_token=self._reward_token,
            system_registry=self._system_registry,
            pool_registry=self._pool_registry,
            router=router,
            usd_pool=usd_pool,
            usd_rewarder=usd_rewarder,
            eth_pool=eth_pool,
            eth_rewarder=eth_rewarder,
            vault=vault,
            dai=dai,
            swapper=swapper,
            swapper_registry=swappers,
            aggregator=aggregator,
            price_feed=price_feed,
            lens=lens,
            messenger=self.cctp.messenger,
            transmitter=self.cctp.transmitter,
            minter=self.cctp.minter,
            bridged_usdc=self.deploy("Token", "Sandbox Bridged USDC", "USDC.e", USDC_DECIMALS),
        )
        self.usd_prices = {usdc: 1, dai: 1, self._weth: ETH_USD}
        self._open_market()
        self._dress_pools()
        self.fund(self.owner)
        self.fund(self.stranger)
        self.feeds = Feeds(self, usdc, dai)
        self.uniswap = Uniswap(self, self._weth)
        self._fill_uniswap()

    def fund(self, address: str) -> None:
        """Set this address's ETH to 100, and give it 10,000 USDC, 10,000 DAI and 10 WETH."""
        self.rpc("anvil_setBalance", address, hex(PLAY_ETH))
        self._give(self.addresses.usdc, address, PLAY_USDC)
        self._give(self.addresses.dai, address, PLAY_DAI)
        self._give(self.addresses.weth, address, PLAY_WETH)

    def move_price(self, pool: str, bps: int) -> None:
        """Raise a pool's or a vault's share price, or lower it if `bps` is negative."""
        assets = self.call(pool, "totalAssets()") * abs(bps) // BPS
        if bps < 0:
            self.send(pool, "lose(uint256)", assets)
        else:
            self._give(self.call(pool, "asset()", returns="address"), pool, assets)

    def add_pool(self, asset: str, symbol: str) -> tuple[str, str]:
        """Deploy, seed and register an Autopool. Returns it and its rewarder."""
        pool = self.deploy("Autopool", asset, f"Sandbox {symbol}", symbol)
        rewarder = self.set_rewarder(pool)
        self.send(self._pool_registry, "addVault(address)", pool)
        self._seed(pool, asset)
        return pool, rewarder

    def set_rewarder(self, pool: str, reward_token: str | None = None) -> str:
        """Give a pool a new rewarder. The usual reward token stands in for TOKE."""
        token = reward_token or self._reward_token
        rewarder = self.deploy("Rewarder", self._system_registry, pool, token)
        self.send(pool, "setRewarder(address)", rewarder)
        return rewarder

    def add_vault(self, contract: str, asset: str, symbol: str) -> str:
        """Deploy a PlainVault or a variant, seeded unless it is the kind that takes no deposit."""
        vault = self.deploy(contract, asset, f"Sandbox {symbol}", symbol)
        if contract != "AsyncVault":
            self._seed(vault, asset)
        return vault

    def add_extra_reward(self, rewarder: str) -> str:
        """From now on stakers also earn a new token, which is returned."""
        token = self.deploy("Token", "Sandbox Extra Reward", "sbXTRA", 18)
        extra = self.deploy("ExtraRewarder", rewarder, token)
        self.send(rewarder, "addExtraReward(address)", extra)
        return token

    def deploy_capital(self, pool: str, idle_bps: int, routed_cost_bps: int) -> str:
        """Move all but `idle_bps` of a pool to a destination holding its asset and DAI.

        An exit that idle assets cover is then free. Any other pays the pool's `setExitCostBps` on
        its whole amount, or `routed_cost_bps` with a valid route. Later deposits stay idle.
        Returns the destination.
        """
        at = self.addresses
        asset = self.call(pool, "asset()", returns="address")
        price = self.usd_prices.get(asset, 1) * ETHER
        destination = self.deploy("Destination", asset, at.dai, price, at.aggregator)
        self.send(
            pool, "deployCapital(address,uint256,uint256)", destination, idle_bps, routed_cost_bps
        )
        return destination

    def skew_redemption(self, pool: str, *, bps: int = 0, wei: int = 0) -> None:
        """The next redemption pays this much over its preview: `bps=100`, or `wei=-1` for under."""
        self.send(pool, "skewRedemption(int128,int128)", bps, wei)

    def now(self) -> int:
        """The later of the wall's time and the next block's."""
        pending = self.rpc("eth_getBlockByNumber", "pending", False)
        return max(int(time.time()), int(pending["timestamp"], 16))

    def replace_router(self) -> str:
        """Point the system registry at a new router. `addresses` goes on naming the first."""
        return self._install_router()

    def _prepare_node(self) -> None:
        # Each chain gets its own addresses, so using one on the wrong chain cannot work by luck.
        first_nonce = list(CHAIN_NAMES).index(self.chain_id) * 1_000_000
        for account, ether in ((self.deployer, 10**12), (self.provider, 10**13)):
            self.rpc("anvil_setBalance", account, hex(ether * ETHER))
            self.rpc("anvil_setNonce", account, hex(first_nonce))
        runtime_code = self.rpc("eth_call", {"data": artifact("Multicall3")["bytecode"]}, "latest")
        self.rpc("anvil_setCode", MULTICALL3, runtime_code)
        # Nothing here reads old block hashes, and anvil mines ten times faster without EIP-2935.
        system = self.rpc("eth_config")["current"]["systemContracts"]
        self.rpc("anvil_setCode", system["HISTORY_STORAGE_ADDRESS"], "0x")

    def _install_router(self) -> str:
        router = self.deploy("Router", self._system_registry)
        self.send(self._system_registry, "setAutopilotRouter(address)", router)
        return router

    def _open_market(self) -> None:
        at = self.addresses
        self.send(at.swapper_registry, "register(address)", at.swapper)
        for token in self.usd_prices:
            stock = AGGREGATOR_WHOLE_TOKENS * 10 ** self.call(token, "decimals()")
            self._give(token, at.aggregator, stock)

    def _fill_uniswap(self) -> None:
        at, add = self.addresses, self.uniswap.add_pool
        add({at.usdc: 1, at.weth: ETH_USD}, fee=500, usd=30_000_000)
        add({at.usdc: 1, at.dai: 1}, fee=100, usd=100_000_000)
        # Polymarket's collateral is this USDC.e.
        add({at.usdc: 1, at.bridged_usdc: 1}, fee=100, usd=100_000_000)
        # A reward token's pool is thin, and its way to a dollar has two hops.
        add({at.reward_token: REWARD_USD, at.weth: ETH_USD}, fee=3_000, usd=1_000_000)

    def _dress_pools(self) -> None:
        at = self.addresses
        tokens = {"USDC": at.usdc, "DAI": at.dai, "WETH": at.weth}
        self.send(at.usd_pool, "setFees(uint256,uint256)", 1_000, 50)
        self.send(at.eth_pool, "setFees(uint256,uint256)", 1_500, 85)
        set_exhibits(self, at.lens, at.usd_pool, USD_EXHIBITS, tokens)
        set_exhibits(self, at.lens, at.eth_pool, ETH_EXHIBITS, tokens)
        self.services.list_pool(at.usd_pool, apy=6.1, reward_apy=1.2)
        self.services.list_pool(at.eth_pool, apy=3.4, reward_apy=0.6)

    def _seed(self, pool: str, asset: str) -> None:
        assets = SEED_WHOLE_TOKENS * 10 ** self.call(asset, "decimals()")
        self._give(asset, self.deployer, assets)
        self.send(asset, "approve(address,uint256)", pool, assets)
        self.send(pool, "deposit(uint256,address)", assets, self.deployer)
        self.move_price(pool, SEED_GAIN_BPS)

    def _give(self, token: str, to: str, amount: int) -> None:
        if token.lower() == self._weth.lower():
            self.send(token, "deposit()", value=amount)
            self.send(token, "transfer(address,uint256)", to, amount)
        else:
            self.send(token, "mint(address,uint256)", to, amount)
