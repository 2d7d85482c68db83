"""Ethereum, and the chains that work as it does."""

from planner.registry import EVM, FamilySpec

SPEC = FamilySpec(
    name=EVM,
    title="Ethereum",
    node=f"{__name__}.rpc.node:Node",
    checks="planner.diagnosis.evm_nodes:CHECKS",
    coin_decimals=18,
)
