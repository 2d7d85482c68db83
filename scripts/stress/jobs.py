"""The storm's kinds of plan, and the lanes in which the wallets work through them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from sandbox.chain import LocalChain
from sandbox.polymarket.markets import units
from sandbox.world import Sandbox
from scripts.stress.judge import Sent, Story, asset_on
from scripts.stress.page import Json
from scripts.stress.wallets import Wallet

# About 20 USDC, which the bridge's fees leave most of. Each plan adds its own number.
SMALLEST_RAW = 20_000_003
MARKET, PRICE = "rain", "0.52"


@dataclass(frozen=True)
class Job:
    kind: str
    tool: str
    arguments: Json
    story: Story
    # Adds to the story what the bridge or the exchange did for it.
    collect: Callable[[], None] = lambda: None


Kind = Callable[[Sandbox, Wallet, int], Job]


def deposit(vault: str) -> Kind:
    def job(world: Sandbox, wallet: Wallet, number: int) -> Job:
        chain = world.chains[0]
        address = getattr(chain.addresses, vault)
        token = chain.call(address, "asset()", returns="address")
        story, size = _spending(chain, wallet, token, number)
        asked = {"chain": chain.chain_id, "vault": address, "amount": size}
        return Job("deposit", "prepare_deposit", asked, story)

    return job


def withdrawal(vault: str) -> Kind:
    def job(world: Sandbox, wallet: Wallet, number: int) -> Job:
        chain = world.chains[0]
        address = getattr(chain.addresses, vault)
        story, size = _spending(chain, wallet, address, number)
        asked = {"chain": chain.chain_id, "vault": address, "shares": size}
        return Job("withdrawal", "prepare_withdraw", asked, story)

    return job


def move(world: Sandbox, wallet: Wallet, number: int) -> Job:
    """An exit and a deposit, on one chain."""
    chain, at = world.chains[0], world.chains[0].addresses
    story, size = _spending(chain, wallet, at.vault, number)
    story.spends = [*story.spends, asset_on(chain, at.usdc)]
    asked = {"chain": chain.chain_id, "from_vault": at.vault, "to_vault": at.usd_pool}
    return Job("move", "prepare_move", asked | {"shares": size}, story)


def route(world: Sandbox, wallet: Wallet, number: int) -> Job:
    """An exit, Circle's bridge, a swap and a deposit."""
    there, first = world.chains[1], move(world, wallet, number)
    story, at = first.story, there.addresses
    story.spends = [*story.spends, asset_on(there, at.usdc), asset_on(there, at.weth)]

    def collect() -> None:
        sent = {each.hash for each in story.sent}
        for transfer in world.services.bridge.transfers.values():
            if transfer.burn_hash in sent and transfer.forward_hash:
                story.sent.append(Sent(there, transfer.forward_hash))

    asked = first.arguments | {"to_chain": there.chain_id, "to_vault": at.eth_pool}
    return Job("route", first.tool, asked, story, collect)


def order(world: Sandbox, wallet: Wallet, number: int) -> Job:
    """A buy at the best price, which its size tells from every other."""
    levers, shares = world.markets, Decimal(500 + number).scaleb(-2)
    holder = levers.contracts.wallet_of(wallet.address)
    fee = levers.markets[MARKET].fee(units(shares), Decimal(PRICE))
    cash = asset_on(levers.chain, levers.at.pusd)
    story = Story(holder, [cash], units(shares * Decimal(PRICE)) + fee)

    def collect() -> None:
        size = units(shares)
        story.posts = sum(it["order"]["takerAmount"] == str(size) for it in levers.posted)
        for trade in levers.trades:
            if trade.settled and trade.order.signed.shares == size:
                story.sent.append(Sent(levers.chain, trade.transaction_hash))

    asked = {"market": MARKET, "outcome": "Yes", "side": "buy", "price": PRICE}
    return Job("order", "prepare_order", asked | {"shares": str(shares)}, story, collect)


def _both(vault: str) -> list[Kind]:
    return [deposit(vault), withdrawal(vault)]


# Plans in a lane share an allowance, so they take turns. A short storm has only the first lanes.
LANES: Sequence[tuple[str, Sequence[Kind]]] = (
    ("Key 1", [route]),
    ("Key 2", [order]),
    *((name, [*_both("usd_pool"), move]) for name in ("Safe", "EIP-7702", "ERC-4337")),
    ("Key 2", [*_both("usd_pool"), move]),
    ("Key 1", _both("usd_pool")),
    ("Key 1", [order]),
    ("Key 2", [route]),
    *((name, _both(vault)) for vault in ("eth_pool", "vault") for name in ("Key 1", "Key 2")),
)


def invest(world: Sandbox, wallet: Wallet) -> None:
    """Gives a wallet what its plans will spend."""
    chain, at, levers = world.chains[0], world.chains[0].addresses, world.markets
    for vault, token in ((at.usd_pool, at.usdc), (at.eth_pool, at.weth), (at.vault, at.usdc)):
        chain.fund(chain.provider)
        stake = chain.balance(token, chain.provider)
        chain.send(token, "approve(address,uint256)", vault, stake, sender=chain.provider)
        chain.send(vault, "deposit(uint256,address)", stake, wallet.address, sender=chain.provider)
    if not wallet.batches:
        levers.give_cash(levers.deploy_wallet(wallet.address), 10_000)
        levers.set_book(MARKET, asks=[(PRICE, 100_000)])


def _spending(chain: LocalChain, wallet: Wallet, token: str, number: int) -> tuple[Story, str]:
    decimals = chain.call(token, "decimals()")
    raw = (SMALLEST_RAW + number) * 10 ** (decimals - 6)
    if token.lower() in (chain.addresses.weth.lower(), chain.addresses.eth_pool.lower()):
        raw //= 10_000
    story = Story(wallet.address, [asset_on(chain, token)], raw)
    return story, f"{Decimal(raw).scaleb(-decimals):f}"
