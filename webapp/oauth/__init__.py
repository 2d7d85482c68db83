"""Signing in to a hosted Wetink: the MCP SDK's OAuth server, with a wallet as the login."""
