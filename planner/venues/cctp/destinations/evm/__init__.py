"""Minting on an EVM chain."""
