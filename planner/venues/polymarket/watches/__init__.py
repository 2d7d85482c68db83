"""Polymarket's conditions for watches: exits, price alerts, results and copying."""
