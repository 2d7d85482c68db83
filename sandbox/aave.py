"""Aave V3.0 from its makers' own bytecode. It is not in the default world: a test deploys it."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from eth_abi.abi import encode
from eth_utils.abi import collapse_if_tuple
from eth_utils.address import to_checksum_address

from sandbox.chain import BPS, ETH_USD, LocalChain
from sandbox.npm import node_modules

PACKAGE, VERSION = "@aave/core-v3", "1.19.3"
ZERO = "0x" + "00" * 20
RAY = 10**27
ORACLE_UNIT = 10**8
VARIABLE_RATE = 2

SUPPLIED_USD = 3_000_000
# An index of exactly 1 would hide any mix-up of a balance and its scaled units.
SEED_GAIN_BPS = 1_370
# The loan-to-value, the liquidation threshold and the liquidator's bonus.
COLLATERAL_BPS = (7_500, 8_000, 10_500)
RESERVE_FACTOR_BPS = 1_000
# The optimal use, the base rate and the two slopes. The rest are for stable rates.
RATE_PERCENTS = (80, 0, 10, 60, 0, 0, 0, 0, 20)

INIT_RESERVES = (
    "initReserves((address,address,address,uint8,address,address,address,address,"
    "string,string,string,string,string,string,bytes)[])"
)
RESERVE_DATA = f"({','.join(['uint256'] * 8)},address)"
TOKENS = ("AToken", "StableDebtToken", "VariableDebtToken")


class Aave:
    """Making one deploys it, with reserves of USDC and WETH that are a third lent out."""

    def __init__(self, chain: LocalChain) -> None:
        self._chain, self._admin = chain, chain.provider
        self._libraries: dict[str, str] = {}
        self.provider = self._deploy(
            "protocol/configuration/PoolAddressesProvider", "", self._admin
        )
        self._send(self.provider, "setACLAdmin(address)", self._admin)
        roles = self._deploy("protocol/configuration/ACLManager", self.provider)
        self._send(self.provider, "setACLManager(address)", roles)
        for role in ("PoolAdmin", "Bridge"):
            self._send(roles, f"add{role}(address)", self._admin)
        self.pool = self._install("Pool", self.provider)
        self._configurator = self._install("PoolConfigurator")
        self.oracle = self._deploy("mocks/oracle/PriceOracle")
        self._send(self.provider, "setPriceOracle(address)", self.oracle)
        # The configurator asks it whether a reserve has suppliers.
        data = self._deploy("misc/AaveProtocolDataProvider", self.provider)
        self._send(self.provider, "setPoolDataProvider(address)", data)

        rates = (percent * RAY // 100 for percent in RATE_PERCENTS)
        strategy = "protocol/pool/DefaultReserveInterestRateStrategy"
        self._strategy = self._deploy(strategy, self.provider, *rates)
        self._tokens = [self._deploy(f"protocol/tokenization/{it}", self.pool) for it in TOKENS]
        self.a_usdc = self._add_reserve(chain.addresses.usdc, "USDC", 1)
        self.a_weth = self._add_reserve(chain.addresses.weth, "WETH", ETH_USD)

    def listed_in(self, config: str) -> str:
        """The text of the sandbox's config, with this Pool and its reserves on their chain."""
        before, table, rest = config.partition(f"[chain.{self._chain.chain_id}]\n")
        vaults = "".join(
            f'    {{venue = "aave", symbol = "{symbol}", address = "{address}"}},\n'
            for symbol, address in (("aUSDC", self.a_usdc), ("aWETH", self.a_weth))
        )
        rest = rest.replace("vaults = [\n", f"vaults = [\n{vaults}", 1)
        rest = rest.replace("contracts = {", f'contracts = {{aave_pool = "{self.pool}", ', 1)
        return before + table + rest

    def supply(self, asset: str, amount: int, holder: str) -> None:
        self._chain.send(asset, "approve(address,uint256)", self.pool, amount, sender=holder)
        self.act(holder, "supply(address,uint256,address,uint16)", asset, amount, holder, 0)

    def borrow(self, asset: str, amount: int, debtor: str) -> None:
        signature = "borrow(address,uint256,uint256,uint16,address)"
        self.act(debtor, signature, asset, amount, VARIABLE_RATE, 0, debtor)

    def act(self, account: str, signature: str, *args: Any) -> None:
        self._chain.send(self.pool, signature, *args, sender=account)

    def configure(self, signature: str, *args: Any) -> None:
        """One of the configurator's calls, such as `setReservePause(address,bool)`."""
        self._send(self._configurator, signature, *args)

    def set_price(self, asset: str, usd: int) -> None:
        self._send(self.oracle, "setAssetPrice(address,uint256)", asset, usd * ORACLE_UNIT)

    def pay_interest(self, asset: str, bps: int) -> None:
        """Every balance grows by this much at once, with no time passing."""
        fee = self._chain.call(self._a_token(asset), "totalSupply()") * bps // BPS
        self._stock(asset, fee)
        self._chain.send(asset, "approve(address,uint256)", self.pool, fee, sender=self._admin)
        self._send(self.pool, "backUnbacked(address,uint256,uint256)", asset, 0, fee)

    def leave_cash(self, asset: str, cash: int) -> None:
        """Lends out all the rest. The borrower's collateral is the other reserve's asset."""
        at = self._chain.addresses
        other, plenty = (at.weth, 10**24) if asset == at.usdc else (at.usdc, 10**15)
        self._stock(other, plenty)
        self.supply(other, plenty, self._admin)
        self.borrow(asset, self._chain.balance(asset, self._a_token(asset)) - cash, self._admin)

    def health(self, account: str) -> int:
        returns = f"({','.join(['uint256'] * 6)})"
        signature = "getUserAccountData(address)"
        return int(self._chain.call(self.pool, signature, account, returns=returns)[5])

    def _add_reserve(self, asset: str, symbol: str, usd: int) -> str:
        decimals = self._chain.call(asset, "decimals()")
        names = [f"{kind}Sb{symbol}" for kind in ("a", "variableDebt", "stableDebt") for _ in "ab"]
        parties = (self._strategy, asset, self._chain.fee_recipient, ZERO)
        self.configure(INIT_RESERVES, [(*self._tokens, decimals, *parties, *names, b"")])
        self.set_price(asset, usd)
        as_collateral = "configureReserveAsCollateral(address,uint256,uint256,uint256)"
        self.configure(as_collateral, asset, *COLLATERAL_BPS)
        self.configure("setReserveBorrowing(address,bool)", asset, True)
        self.configure("setReserveFactor(address,uint256)", asset, RESERVE_FACTOR_BPS)
        amount = SUPPLIED_USD * 10**decimals // usd
        self._stock(asset, amount)
        self.supply(asset, amount, self._admin)
        self.pay_interest(asset, SEED_GAIN_BPS)
        self.borrow(asset, amount // 3, self._admin)
        return self._a_token(asset)

    def _a_token(self, asset: str) -> str:
        data = self._chain.call(self.pool, "getReserveData(address)", asset, returns=RESERVE_DATA)
        return to_checksum_address(data[-1])

    def _stock(self, asset: str, amount: int) -> None:
        if asset == self._chain.addresses.weth:
            self._chain.send(asset, "deposit()", sender=self._admin, value=amount)
        else:
            self._send(asset, "mint(address,uint256)", self._admin, amount)

    def _install(self, name: str, *args: Any) -> str:
        """Behind a proxy, as on a real chain."""
        code = self._deploy(f"protocol/pool/{name}", *args)
        self._send(self.provider, f"set{name}Impl(address)", code)
        return str(self._chain.call(self.provider, f"get{name}()", returns="address"))

    def _send(self, to: str, signature: str, *args: Any) -> None:
        self._chain.send(to, signature, *args, sender=self._admin)

    def _deploy(self, source: str, *args: Any) -> str:
        compiled = _artifact(source)
        code = compiled["bytecode"][2:]
        for file, libraries in compiled["linkReferences"].items():
            library = file.removeprefix("contracts/").removesuffix(".sol")
            if library not in self._libraries:
                self._libraries[library] = self._deploy(library)
            for start in (2 * it["start"] for places in libraries.values() for it in places):
                code = code[:start] + self._libraries[library][2:] + code[start + 40 :]
        constructors = (each for each in compiled["abi"] if each["type"] == "constructor")
        types = [collapse_if_tuple(it) for each in constructors for it in each["inputs"]]
        return self._chain.create(bytes.fromhex(code) + encode(types, args), self._admin)


@cache
def _artifact(source: str) -> Mapping[str, Any]:
    folder = node_modules(PACKAGE, VERSION) / PACKAGE / "artifacts" / "contracts"
    file = folder / f"{source}.sol" / f"{source.rpartition('/')[2]}.json"
    compiled: Mapping[str, Any] = json.loads(file.read_text("utf-8"))
    return compiled
