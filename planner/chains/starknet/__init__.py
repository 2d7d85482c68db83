"""Starknet: its nodes, its wallets' requests, and what their events prove."""

from planner.registry import FamilySpec

CHAIN_ID = 5_000_000_000_009_004
SPEC = FamilySpec(
    name="starknet",
    title="Starknet",
    node=f"{__name__}.node:StarknetNode",
    checks=f"{__name__}.checks:CHECKS",
    coin_decimals=18,
    chain_id=CHAIN_ID,
    same_form="a transaction hash",
    caution="Wetink has not been tried on Starknet or with a real Starknet wallet, only with "
    "stand-ins for them. Start with a small amount.",
    checks_messages=False,
    has_payments=False,
    instructions="""\
Starknet has a wallet of its own, with longer addresses: an Ethereum address cannot act or be paid
there. Wetink has not been tried on Starknet, so say that before any plan there.""",
)
