"""The way out to nodes and APIs."""
