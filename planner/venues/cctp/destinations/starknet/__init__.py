"""Minting on Starknet."""
