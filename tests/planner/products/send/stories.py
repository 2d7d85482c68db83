"""Payees, and what the chain says that they hold."""

from eth_utils import keccak, to_checksum_address

UNITS = {"ETH": 10**18, "USDC": 10**6}


def payees(count):
    return [to_checksum_address(keccak(text=f"payee {n}")[-20:]) for n in range(count)]


THREE = payees(3)


def held(chain, token, address):
    if token == "ETH":
        return int(chain.rpc("eth_getBalance", address, "latest"), 16)
    return chain.balance(chain.addresses.usdc, address)


def got(chain, token, addresses=THREE):
    """In hundredths of a token."""
    return [held(chain, token, each) * 100 / UNITS[token] for each in addresses]


async def pay(agent, token="ETH", addresses=THREE):
    """The first gets one hundredth of a token, the second two, and so on."""
    listed = [{"receiver": to, "amount": f"0.{n:02}"} for n, to in enumerate(addresses, 1)]
    return await agent.call("prepare_send", chain=31337, token=token, payments=listed)


async def asked(agent, token="ETH", addresses=THREE, form="batch"):
    """A plan whose prompt is open, its caller, the attempt and the calls that were handed over."""
    plan = await pay(agent, token, addresses)
    caller = await agent.caller(plan)
    opened = await caller.open(form=form)
    calls = opened["batch"]["calls"] if form == "batch" else [opened["transaction"]]
    return plan, caller, opened, calls
