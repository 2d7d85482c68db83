"""Setting Wetink up: its entry in each MCP client's config, the skills, and its own config."""
