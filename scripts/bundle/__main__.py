"""Writes dist/wetink-VERSION.mcpb, and prints its path."""

from scripts.bundle import ROOT, build

print(build(ROOT / "dist"))
