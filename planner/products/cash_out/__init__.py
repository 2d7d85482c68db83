"""Sending USDC to a receiver, on its own chain or across a bridge."""
