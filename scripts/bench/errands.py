"""What people ask for, done as an agent would. Each returns whether the chains show it done.

A call's arguments come only from the request, which is the docstring, and from earlier results.
"""

from decimal import Decimal

from sandbox.chain import ETH_USD, ETHER
from sandbox.world import LocalChain, Sandbox
from scripts.bench.chat import Chat
from tests.planner.products.cash_out.stories import USDC, invest, usdc_of
from tests.planner.products.routes.stories import eth_shares
from tests.planner.products.routes.test_payments import ANN, PAYMENTS, THREE
from tests.support.stories import pass_time

SAVED = 1_000
# Wetink keeps the wall's time, so the chain cannot be put far ahead.
EARNING_SECONDS = 600


def dollars_in(chain: LocalChain, vault: str, shares: int, usd_per_unit: float = 1 / USDC) -> float:
    return chain.call(vault, "convertToAssets(uint256)", shares) * usd_per_unit


def plain_shares(chain: LocalChain) -> int:
    return chain.balance(chain.addresses.vault, chain.owner)


def save(chain: LocalChain) -> None:
    invest(chain, chain.addresses.vault, SAVED * USDC)


async def only_position(chat: Chat) -> tuple[int, str]:
    """The chain and the name of "my vault"."""
    (held,) = (await chat.call("get_positions"))["positions"]
    return held["chain_id"], held["symbol"]


async def pay_a_friend(chat: Chat, world: Sandbox) -> bool:
    """Send 0.1 ETH to this address on Sandbox."""
    ask = {"chain": "Sandbox", "token": "ETH", "amount": "0.1", "receiver": ANN}
    await chat.finish(await chat.call("prepare_send", **ask))
    return int(world.chains[0].rpc("eth_getBalance", ANN, "latest"), 16) == ETHER // 10


async def pay_three(chat: Chat, world: Sandbox) -> bool:
    """Pay these three addresses 10, 20 and 30 USDC from my vault."""
    here = world.chains[0]
    save(here)
    before = usdc_of(here)

    chain, vault = await only_position(chat)
    ask = {"chain": chain, "from_vault": vault, "token": "USDC", "payments": PAYMENTS}
    await chat.finish(await chat.call("prepare_send", **ask))
    return {who: usdc_of(here, who) / USDC for who in THREE} == THREE and usdc_of(here) == before


async def sell_rewards(chat: Chat, world: Sandbox) -> bool:
    """Claim my rewards and sell them for USDC."""
    here, at = world.chains[0], world.chains[0].addresses
    invest(here, at.usd_pool, SAVED * USDC)
    shares = here.balance(at.usd_pool, here.owner)
    here.send(at.usd_pool, "approve(address,uint256)", at.usd_rewarder, shares, sender=here.owner)
    here.send(at.usd_rewarder, "stake(address,uint256)", here.owner, shares, sender=here.owner)
    pass_time(here, EARNING_SECONDS)
    before = usdc_of(here)

    chain, _ = await only_position(chat)
    report = await chat.finish(await chat.call("prepare_claim", chain=chain))
    (claimed,) = (each["actual"] for each in report["moved"])
    ask = {"chain": chain, "sell": claimed["token"], "buy": "USDC", "amount": claimed["decimal"]}
    await chat.finish(await chat.call("prepare_swap", **ask))
    return usdc_of(here) > before and here.balance(at.reward_token, here.owner) == 0


async def cross_with_a_swap(chat: Chat, world: Sandbox) -> bool:
    """Move all of my vault to sbETH on Sandbox 2."""
    here, there = world.chains
    save(here)
    before = usdc_of(here), usdc_of(there)

    chain, vault = await only_position(chat)
    ask = {"chain": chain, "from_vault": vault, "to_chain": "Sandbox 2", "to_vault": "sbETH"}
    await chat.finish(await chat.call("prepare_move", **ask, amount="max"))
    arrived = dollars_in(there, there.addresses.eth_pool, eth_shares(there), ETH_USD / ETHER)
    emptied = plain_shares(here) == 0 and (usdc_of(here), usdc_of(there)) == before
    return emptied and SAVED - 5 < arrived < SAVED


async def bet_and_come_back(chat: Chat, world: Sandbox) -> bool:
    """Put $25 from my vault on Yes for rain. Later: close everything and put it back."""
    here, levers = world.chains[0], world.markets
    assert levers is not None
    save(here)
    trading, before = levers.contracts.wallet_of(here.owner), usdc_of(here)

    chain, vault = await only_position(chat)
    home = {"chain": chain, "vault": vault}
    (found,) = (await chat.call("search_markets", text="rain"))["markets"]
    ask = {"market": found["market"], "outcome": "Yes", "side": "buy", "amount": "25"}
    await chat.finish(await chat.call("prepare_order", **ask, **home))
    bought = levers.shares(trading, "rain")

    (held,) = (await chat.call("get_market_account"))["positions"]
    ask = {"market": held["market"], "outcome": held["outcome"], "side": "sell", "shares": "max"}
    # A sale straight into the vault would save a link, but leave the purchase's change behind.
    await chat.finish(await chat.call("prepare_order", **ask))
    ask = {"direction": "cash_out", "amount": "max"}
    await chat.finish(await chat.call("prepare_market_transfer", **ask, **home))

    # No order can sell less than a hundredth of a share.
    closed = levers.shares(trading, "rain") < USDC // 100 < bought and levers.cash(trading) == 0
    back = dollars_in(here, here.addresses.vault, plain_shares(here))
    return closed and usdc_of(here) == before and SAVED - 5 < back < SAVED


async def gather_in_the_best(chat: Chat, world: Sandbox) -> bool:
    """Move everything to the best vault."""
    for chain in world.chains:
        save(chain)
    before = [usdc_of(chain) for chain in world.chains]

    positions = (await chat.call("get_positions"))["positions"]
    vaults = (await chat.call("list_vaults", asset=positions[0]["value"]["symbol"]))["vaults"]
    best = max(vaults, key=lambda vault: Decimal((vault["apy"] or {}).get("total") or 0))
    to = {"to_chain": best["chain_id"], "to_vault": best["symbol"], "amount": "max"}
    plans = [
        await chat.call("prepare_move", chain=held["chain_id"], from_vault=held["symbol"], **to)
        for held in positions
    ]
    await chat.finish(await chat.call("group_plans", plan_ids=[it["plan_id"] for it in plans]))

    (home,) = (chain for chain in world.chains if chain.chain_id == best["chain_id"])
    at = home.addresses
    shares = home.balance(at.usd_pool, home.owner) + home.balance(at.usd_rewarder, home.owner)
    return (
        not any(map(plain_shares, world.chains))
        and [usdc_of(chain) for chain in world.chains] == before
        and 2 * SAVED - 5 < dollars_in(home, at.usd_pool, shares) < 2 * SAVED
    )
