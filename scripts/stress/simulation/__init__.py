"""Seeded histories of plans, wallets and bad nodes, on a virtual clock and an in-memory chain."""
