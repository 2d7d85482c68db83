"""The MCP tools for vaults."""
