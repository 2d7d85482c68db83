"""Read-only access to a chain, through its nodes."""
