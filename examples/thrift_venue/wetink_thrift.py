"""A Wetink plug-in for the sandbox's ThriftPool."""

from typing import ClassVar

from wetink.plugin import Order, Vault, VaultAdapter, VaultCall


class Thrift(VaultAdapter):
    errors: ClassVar = {
        "Closed()": "the pool is closed",
        "Late()": "the deadline has passed",
        "TooLittle(uint256)": "the pool would pay less than the minimum",
    }

    async def asset(self, vault: Vault) -> str:
        return await vault.read("underlying()", returns="address")

    async def total_assets(self, vault: Vault) -> int:
        return await vault.read("pooled()")

    async def to_shares(self, vault: Vault, assets: int) -> int:
        return await vault.read("sharesFor(uint256)", assets)

    async def to_assets(self, vault: Vault, shares: int) -> int:
        return await vault.read("assetsFor(uint256)", shares)

    async def is_paused(self, vault: Vault) -> bool:
        return await vault.read("closed()", returns="bool")

    def deposit(self, order: Order) -> VaultCall:
        return _call("join", order)

    def redeem(self, order: Order) -> VaultCall:
        return _call("quit", order)


def _call(function: str, order: Order) -> VaultCall:
    return VaultCall(
        f"{function}(uint256,uint256,address,uint256)",
        [order.amount, order.minimum, order.receiver, order.deadline],
        enforces_minimum=True,
        enforces_deadline=True,
    )
