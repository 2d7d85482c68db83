"""Ethereum, and the chains that run its virtual machine."""
