"""The MCP tools for Polymarket."""
