"""The places where money can go, one folder each. `planner.registry` lists them."""
