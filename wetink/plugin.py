"""The names that a plug-in may import. docs/write-a-venue.md explains them."""

from planner.products.vaults.plug_ins.adapter import Order, Vault, VaultAdapter, VaultCall

__all__ = ["Order", "Vault", "VaultAdapter", "VaultCall"]
