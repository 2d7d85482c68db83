"""Reading earnings and statements back as integers."""

import csv
import io
from collections import Counter
from decimal import Decimal

from planner.products.earnings.account import read_accounts
from planner.products.earnings.layouts import as_csv
from planner.products.earnings.statement import statement

DAY = 86_400
SUMS = ("opening", "money_in", "money_out", "yield", "fees", "unexplained", "closing")


def units(text, decimals=6):
    whole, _, fraction = text.partition(".")
    return int(whole + fraction.ljust(decimals, "0"))


def figures(result, symbol):
    (row,) = [each for each in result["positions"] if each["symbol"] == symbol]
    it = {name: units(row[name]) for name in SUMS}
    came = it["opening"] + it["money_in"] + it["yield"] + it["unexplained"]
    assert came - it["money_out"] - it["fees"] == it["closing"]
    return row | it


def finalize(chain):
    chain.rpc("anvil_mine", hex(70))


async def rows_of(agent, since="all", layout="csv"):
    found = await statement(await read_accounts(agent.tool_context.context, since, None))
    text = as_csv(found, layout, [each.reason for each in found.gaps])
    return list(csv.DictReader(io.StringIO(text)))


def net(rows):
    """By symbol, in units of 10**-18."""
    sums = Counter()
    for row in rows:
        for side, sign in (("sent", -1), ("received", 1), ("gas", -1)):
            if row[side]:
                sums[row[f"{side}_symbol"]] += sign * units(row[side], 18)
    return {symbol: each for symbol, each in sums.items() if each}


def usd(result, name):
    return Decimal(result["total"][f"{name}_usd"])
