"""Vault venues that other packages provide, through the `wetink.venues` entry point."""
