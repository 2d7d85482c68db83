"""What SOL and the listed tokens are worth in dollars."""

from planner.chains.solana.node import SolanaNode
from planner.config.policy_values import DOLLAR
from planner.values import Token


async def in_dollars(node: SolanaNode, token: Token, units: int) -> int | None:
    listed = node.chain.token(token.address)
    return units * DOLLAR // int(10**token.decimals) if listed and listed.peg == "usd" else None
