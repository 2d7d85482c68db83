"""A few strangers with a past, for the demo and the docs."""

from sandbox.polymarket.data import DAY, HOUR
from sandbox.polymarket.levers import Levers

RACES = 8
# How many of the races each called right, and how many shares of rain it holds.
TRADERS = {"steady": (7, 400), "patient": (6, 150), "flattered": (3, 0)}


def add_sample_crowd(levers: Levers) -> None:
    now = levers.api_time()
    for race in range(RACES):
        slug, at = f"regatta-{race + 1}", now - (20 - race) * DAY
        levers.add_market(slug, f"Will the home boat win regatta {race + 1}?", fee_rate="0.05")
        levers.set_past_price(slug, "0.51", at + 30)
        for name, (right, _) in TRADERS.items():
            levers.trade(name, slug, "Yes" if race < right else "No", 200, "0.5", at=at)
        levers.resolve(slug, "Yes")
        for name, (right, _) in TRADERS.items():
            if race < right:
                levers.redeem(name, slug, at + HOUR)
    for name, (_, shares) in TRADERS.items():
        if shares:
            levers.trade(name, "rain", "Yes", shares, "0.48", at=now - HOUR)
