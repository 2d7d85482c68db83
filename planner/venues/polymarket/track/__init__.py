"""Posting what was signed, and following it to the chain."""
