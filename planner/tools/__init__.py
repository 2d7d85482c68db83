"""The MCP server, and the tools that belong to no product."""
