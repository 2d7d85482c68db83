"""Seeded histories of plans, wallets and bad nodes, on a virtual clock and in-memory chains."""
