"""Paying one receiver or many, in a token or in the chain's own coin."""
