"""A pool's book for the earnings ledger: shares in the wallet and staked, and rewards paid."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from planner.chains.evm.abi.records import Log
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.ledger_events import (
    Book,
    Filter,
    Flow,
    net_transfers,
    share_flows,
    transfer_filters,
)
from planner.products.vaults.rules import balance_read
from planner.values import Token
from planner.venues.autopools import abi
from planner.venues.autopools.layout import Layout


def book_of(layout: Layout, payers: Mapping[str, Token], holder: str) -> Book:
    """`payers` are the rewarders, extra ones too, each with the token that it pays."""
    own = address_topic(holder)
    # An extra rewarder repeats these two, so only those that hold shares count.
    stakes = {
        Filter(rewarder, (event, own)): sign
        for rewarder in layout.rewarders
        for event, sign in ((abi.STAKED_TOPIC, 1), (abi.WITHDRAWN_TOPIC, -1))
    }
    claims = {Filter(payer, (abi.REWARD_PAID_TOPIC, own)): it for payer, it in payers.items()}
    return Book(
        filters=(*transfer_filters(layout.pool, holder), *stakes, *claims),
        balances=[balance_read(ledger, holder) for ledger in layout.share_ledgers],
        price=share_price_read(layout.tokens),
        priced_shares=layout.tokens.priced_shares,
        flows=partial(_flows, layout.pool, holder, stakes, claims),
    )


def _flows(
    pool: str,
    holder: str,
    stakes: Mapping[Filter, int],
    claims: Mapping[Filter, Token],
    logs: Sequence[Log],
) -> Iterator[Flow]:
    staked = sum(
        sign * log.word(0) for it, sign in stakes.items() for log in logs if it.matches(log)
    )
    yield from share_flows(logs, pool, holder, net_transfers(logs, pool, holder) + staked)
    for claim, token in claims.items():
        for log in filter(claim.matches, logs):
            # A reward that is locked up is logged as paid, and no token reaches the recipient.
            paid = Filter(
                token.address, (TRANSFER_TOPIC, address_topic(log.address), log.topics[-1])
            )
            if any(map(paid.matches, logs)):
                yield Flow("reward", 0, log.word(0), token)
