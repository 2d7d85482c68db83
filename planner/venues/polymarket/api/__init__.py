"""Clients for Polymarket's services."""
