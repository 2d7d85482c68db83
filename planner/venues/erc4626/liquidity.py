"""How much could leave a vault now, by view functions alone.

Each function notes its reads on a `ReadSet`, and gives None until that holds their answers.
"""

from planner.chains.evm.abi import erc4626
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.risk import Liquidity
from planner.products.vaults.rules import balance_read
from planner.values import ZERO_ADDRESS
from planner.venues.erc4626 import abi, reads
from planner.venues.erc4626.kinds import Kind, kind_of

# A longer queue is no real vault's, and would only multiply the reads.
LONGEST_QUEUE = 30
# Morpho adds these to a market's totals when it converts shares.
VIRTUAL_SHARES, VIRTUAL_ASSETS = 10**6, 1


def liquidity_of(look: ReadSet, tokens: VaultTokens, holder: str | None) -> Liquidity:
    vault = tokens.share.address
    kind = kind_of(look, vault)
    cooldown, *asynchronous = (look(read) for read in reads.status_reads(vault))
    if cooldown:
        return Liquidity(0, 0 if holder else None)
    if any(asynchronous):
        return Liquidity()
    if kind is Kind.VAULT_V2:
        return _vault_v2(look, tokens, holder)
    whole = None
    if kind is Kind.METAMORPHO:
        whole = _in_markets(look, tokens)
    elif kind is Kind.YEARN_V3:
        whole = _in_strategies(look, vault)
    return Liquidity(whole, _by_its_own_word(look, vault, holder, kind) if holder else None)


def _by_its_own_word(look: ReadSet, vault: str, holder: str, kind: Kind) -> int | None:
    most, room = (
        look(Read(vault, it, (holder,))) for it in (erc4626.MAX_WITHDRAW, erc4626.MAX_DEPOSIT)
    )
    shares = look(balance_read(vault, holder))
    # Some designs answer 0 to every `max` view, whatever they would pay.
    says_nothing = kind is Kind.OTHER and shares != 0 and not most and not room
    return None if says_nothing or most is None else int(most)


def _in_markets(look: ReadSet, tokens: VaultTokens) -> int | None:
    """Interest that a market has yet to book is left out, so this is a little low."""
    vault = tokens.share.address
    morpho, length = look(Read(vault, abi.MORPHO)), look(Read(vault, abi.QUEUE_LENGTH))
    if length > LONGEST_QUEUE:
        return None
    cash = look(balance_read(tokens.asset.address, morpho))
    queue = [look(Read(vault, abi.WITHDRAW_QUEUE, (at,))) for at in range(length)]
    markets = [
        (look(Read(morpho, abi.MARKET, (it,))), look(Read(morpho, abi.POSITION, (it, vault))))
        for it in queue
        if it is not None
    ]
    if cash is None or None in queue or any(None in each for each in markets):
        return None
    free = 0
    for (supplied, shares, borrowed, *_), (held, *_) in markets:
        own = held * (supplied + VIRTUAL_ASSETS) // (shares + VIRTUAL_SHARES)
        free += min(own, max(0, supplied - borrowed))
    return int(min(free, cash))


def _in_strategies(look: ReadSet, vault: str) -> int | None:
    idle, queue, limiter = (
        look(Read(vault, it)) for it in (abi.TOTAL_IDLE, abi.DEFAULT_QUEUE, abi.LIMIT_MODULE)
    )
    if idle is None or queue is None or limiter != ZERO_ADDRESS or len(queue) > LONGEST_QUEUE:
        return None
    strategies = [
        (look(Read(vault, abi.STRATEGY, (it,))), look(Read(it, erc4626.MAX_WITHDRAW, (vault,))))
        for it in dict.fromkeys(queue)
    ]
    if any(None in each for each in strategies):
        return None
    return int(idle + sum(min(debt, most) for (_, _, debt, _), most in strategies))


def _vault_v2(look: ReadSet, tokens: VaultTokens, holder: str | None) -> Liquidity:
    """It pays from its idle assets, and then from one adapter, which no view measures."""
    vault = tokens.share.address
    idle = look(balance_read(tokens.asset.address, vault))
    total = look(Read(vault, erc4626.TOTAL_ASSETS))
    whole = None
    if None not in (idle, total) and (
        idle >= total or look(Read(vault, abi.LIQUIDITY_ADAPTER)) == ZERO_ADDRESS
    ):
        whole = min(idle, total)
    if holder is None:
        return Liquidity(whole)
    gates = [look(Read(vault, it, (holder,))) for it in (abi.CAN_SEND, abi.CAN_RECEIVE)]
    shares, price = look(balance_read(vault, holder)), look(share_price_read(tokens))
    if False in gates:
        return Liquidity(whole, 0)
    if None in (*gates, shares, price, idle):
        return Liquidity(whole)
    worth = shares * price // tokens.priced_shares
    return Liquidity(whole, min(worth, idle) if worth <= idle or whole is not None else None)
