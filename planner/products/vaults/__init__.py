"""Depositing, withdrawing, staking and moving, in any venue that has vaults."""
