"""What `wetink check` asks of the Autopool system and its APIs. No request names the user."""

from collections.abc import Iterator
from functools import partial

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.probes import require_functions
from planner.chains.evm.rpc.multicall import Read
from planner.config.catalog import ListedVault
from planner.errors import WetinkError
from planner.inputs.amounts import DEFAULT_SLIPPAGE_BPS
from planner.interfaces.probes import DoubtError, NotRunError, Probe, Site
from planner.text import clean
from planner.values import ZERO_ADDRESS, Token
from planner.venues.autopools import abi
from planner.venues.autopools.api import balance_changes, pool_yields
from planner.venues.autopools.layout import REGISTRY_SETTING
from planner.venues.autopools.lens import pool_fees
from planner.venues.autopools.routing import ask_routes
from planner.venues.autopools.swaps import fetch_swap

SETTING = f"contracts.{REGISTRY_SETTING}"
ROUTER_FUNCTIONS = (
    *(abi.MULTICALL, abi.EXPIRATION, abi.PULL_TOKEN, abi.APPROVE, abi.SWEEP, abi.WRAP, abi.UNWRAP),
    *(abi.DEPOSIT, abi.DEPOSIT_BALANCE, abi.REDEEM, abi.WITHDRAW, abi.SWAP),
    *(abi.STAKE, abi.UNSTAKE, abi.CLAIM, abi.REDEEM_WITH_ROUTES, abi.PREVIEW_WITH_ROUTES),
)
SAMPLE_DOLLARS = 100


def probes(site: Site) -> Iterator[Probe]:
    for vault in site.chain.vaults:
        if vault.venue == "autopools":
            yield Probe(f"pool {vault.symbol}", partial(_pool, site, vault))
    if REGISTRY_SETTING not in site.chain.contracts:
        return
    yield Probe("Autopools registry", partial(_system, site))
    yield Probe("Autopools router", partial(_router, site))
    if "autopools_lens" in site.chain.contracts:
        yield Probe("Autopools Lens", partial(_lens, site))
    yield site.api("swap_quote", partial(_swap_quote, site), node=True)
    yield site.api("swap_routes", partial(_swap_routes, site), node=False)
    yield site.api("apr", partial(_apr, site), node=False)
    yield site.api("subgraph", partial(_subgraph, site), node=False)


def _registry(site: Site) -> str:
    if REGISTRY_SETTING not in site.chain.contracts:
        raise site.wrong("This chain has no Autopools registry.", SETTING)
    return site.chain.contracts[REGISTRY_SETTING]


async def _system(site: Site) -> str:
    parts = (abi.ROUTER, abi.POOL_REGISTRY, abi.SWAPPER_REGISTRY, abi.WETH)
    *_, weth = await site.ask(_registry(site), SETTING, *parts)
    if (listed := site.chain.token(weth)) is None or listed.peg != "native":
        message = f"Its wrapped coin, {weth}, is not listed as this chain's."
        raise DoubtError(message, site.remedy("tokens"))
    return f"{_registry(site)} names a router, its registries and {listed.symbol}."


async def _router(site: Site) -> str:
    (router,) = await site.ask(_registry(site), SETTING, abi.ROUTER)
    return await require_functions(site, router, SETTING, ROUTER_FUNCTIONS)


async def _pool(site: Site, vault: ListedVault) -> str:
    at = vault.address
    (pools,) = await site.ask(_registry(site), SETTING, abi.POOL_REGISTRY)
    questions = (SYMBOL, DECIMALS, erc4626.ASSET, abi.REWARDER, abi.PAUSED, abi.IS_SHUTDOWN)
    symbol, _, asset, rewarder, paused, shut_down, registered = await site.ask(
        at, "vaults", *questions, Read(pools, abi.IS_VAULT, (at,))
    )
    if not registered and not vault.deprecated:
        raise site.wrong(f"{at} is not in the pool registry.", "vaults")
    staking = [] if rewarder == ZERO_ADDRESS else [Read(rewarder, abi.REWARD_TOKEN)]
    asset_symbol, *_ = await site.ask(asset, "vaults", SYMBOL, DECIMALS, *staking)
    site.require_symbol(at, vault.symbol, symbol, "vaults")
    if (paused or shut_down) and not vault.deprecated:
        state = "paused" if paused else "shut down"
        raise DoubtError(f"{at} is {state}.", "Deposits into it are halted. Choose another pool.")
    standing = "a registered" if registered else "a deprecated, unregistered"
    return f"{at} is {standing} pool over {clean(asset_symbol, 32)}."


async def _lens(site: Site) -> str:
    lens, setting = site.chain.contracts["autopools_lens"], "contracts.autopools_lens"
    await site.code(lens, setting)
    try:
        fees = await pool_fees(site.node)
    except WetinkError as error:
        remedy = f"Fees and allocations will show as unknown. Or: {site.remedy(setting)}"
        raise DoubtError(error.message, remedy) from error
    return f"{lens} gives the fees of {len(fees)} pools."


def _sample_trade(site: Site) -> tuple[Token, Token, int]:
    usdc = site.chain.usdc
    wrapped = next((token for token in site.chain.tokens if token.peg == "native"), None)
    if usdc is None or wrapped is None:
        raise NotRunError("a sample trade needs USDC and the wrapped coin among the tokens")
    return usdc, wrapped.as_token(), SAMPLE_DOLLARS * 10**usdc.decimals


async def _swap_quote(site: Site) -> str:
    sell, buy, amount = _sample_trade(site)
    router, swappers = await site.ask(_registry(site), SETTING, abi.ROUTER, abi.SWAPPER_REGISTRY)
    swap = await fetch_swap(site.node, router, sell, buy, amount, DEFAULT_SLIPPAGE_BPS)
    question = Read(swappers, abi.IS_REGISTERED, (swap.swapper,))
    if await site.ask(swappers, SETTING, question) != [True]:
        message = f"Its swap would run through {swap.swapper}, which the registry does not approve."
        raise site.wrong(message, "services.swap_quote")
    return f"quoted {buy.show(swap.buy_amount)} for {sell.show(amount)}."


async def _swap_routes(site: Site) -> str:
    sell, buy, amount = _sample_trade(site)
    reply = await ask_routes(site.node, {sell.address: amount}, buy.address, DEFAULT_SLIPPAGE_BPS)
    if not reply.success:
        message = f"It found no route from {sell.symbol} to {buy.symbol}."
        raise DoubtError(message, "Exits still work, by the pool's own routes. Try again later.")
    return f"found a route from {sell.symbol} to {buy.symbol}."


async def _apr(site: Site) -> str:
    if not (yields := await pool_yields(site.node)):
        raise DoubtError("It lists no pool.", site.remedy("services.apr"))
    return f"gave the yields of {len(yields)} pools."


async def _subgraph(site: Site) -> str:
    await balance_changes(site.node, _registry(site))
    return "answered a query for history."
