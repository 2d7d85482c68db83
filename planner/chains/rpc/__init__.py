"""JSON-RPC for any chain family: one URL, its refusals, and failover between several."""
