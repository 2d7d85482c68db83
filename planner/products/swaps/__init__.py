"""Swapping one token for another on one chain."""
