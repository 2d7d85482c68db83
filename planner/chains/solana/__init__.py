"""Solana: its nodes, its transactions, and what their balances prove."""

from planner.registry import FamilySpec

CHAIN_ID = 5_000_000_000_000_501
SPEC = FamilySpec(
    name="solana",
    title="Solana",
    node=f"{__name__}.node:SolanaNode",
    checks=f"{__name__}.checks:CHECKS",
    coin_decimals=9,
    chain_id=CHAIN_ID,
    library="solders",
    instructions="""\
Solana has a wallet of its own: an 0x address cannot act there. Its addresses and signatures are
case-sensitive, and what is sent there cannot be sped up or cancelled.""",
)
