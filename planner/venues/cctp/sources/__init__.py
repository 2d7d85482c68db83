"""Where a burn is made. Each chain family's module has `read_burn`, which gives the burn's message,
its place among those of its transaction, and the block's time, or else raises `LookupError`.
One on which a crossing starts also has `burn_event`."""
