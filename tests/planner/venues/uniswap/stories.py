"""What the swap tests share."""

from sandbox.chain import ETHER

USDC = 10**6


def held(chain, symbol, holder=None):
    holder, at = holder or chain.owner, chain.addresses
    if symbol == "ETH":
        return int(chain.rpc("eth_getBalance", holder, "latest"), 16)
    tokens = {"USDC": at.usdc, "DAI": at.dai, "WETH": at.weth, "USDC.e": at.bridged_usdc}
    return chain.balance(tokens.get(symbol, symbol), holder)


def in_router(chain):
    symbols = ("ETH", "WETH", "USDC", "DAI", "USDC.e", chain.addresses.reward_token)
    return {it: left for it in symbols if (left := held(chain, it, chain.uniswap.router))}


def gas_paid(chain, since):
    """By the owner, in the blocks after this one."""
    blocks = range(since + 1, height(chain) + 1)
    receipts = [it for at in blocks for it in chain.rpc("eth_getBlockReceipts", hex(at))]
    own = [it for it in receipts if it["from"] == chain.owner.lower()]
    return sum(int(it["gasUsed"], 16) * int(it["effectiveGasPrice"], 16) for it in own)


def height(chain):
    return int(chain.rpc("eth_blockNumber"), 16)


async def swap(agent, sell, buy, **arguments):
    return await agent.call("prepare_swap", **{"chain": 31337} | arguments, sell=sell, buy=buy)


async def sign(agent, chain, plan):
    await (await agent.caller(plan)).sign_all(chain)
    return await agent.outcome(plan)


def levels(plan):
    return {each["code"]: each["level"] for each in plan["warnings"]}


def words(plan):
    return " ".join(each["message"] for each in plan["warnings"])


def raw(effect, figure="expected"):
    return int(effect[figure]["raw"])


def new_token(chain, contract="Token", symbol="NEW", against=None, usd=100_000, fee=3_000):
    """An unlisted token at a dollar, of which the owner holds 1,000, and its pool."""
    token = chain.deploy(contract, "A new token", symbol, 18)
    chain.send(token, "mint(address,uint256)", chain.owner, 1_000 * ETHER)
    if usd:
        chain.uniswap.add_pool({token: 1, against or chain.addresses.usdc: 1}, fee, usd)
    return token
