"""A plan's life, from its draft to its outcome. The tools and the pages only call this."""
