"""Delivery on Solana, into the USDC account of the receiver's wallet."""
