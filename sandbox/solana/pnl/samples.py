"""A few ideas with votes, for the demo and the docs."""

from sandbox.solana.chain import SOL
from sandbox.solana.pnl.site import Pnl

# Each name, symbol, category and pitch, and the tenths of a SOL that were voted YES and NO.
IDEAS = (
    ("Fridge Chat", "FRIDGE", "Social", "A social network for refrigerators.", 5, 60),
    ("Tool Library", "TOOLS", "Commerce", "Borrow a drill from a neighbour for a day.", 20, 5),
    ("Solar Kiosk", "SOLAR", "Energy", "Phone charging for markets with no mains power.", 10, 0),
)


def add_sample_ideas(pnl: Pnl) -> None:
    believer, doubter = pnl.chain.stranger("believer"), pnl.chain.stranger("doubter")
    for name, symbol, category, pitch, yes, no in IDEAS:
        market = pnl.open_market(
            name=name, tokenSymbol=symbol, category=category, description=pitch
        )
        pnl.vote(market, believer, "yes", yes * SOL // 10)
        if no:
            pnl.vote(market, doubter, "no", no * SOL // 10)
        if (state := pnl.market(market)).pool_balance >= state.target:
            pnl.resolve(market)
