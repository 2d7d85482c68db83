"""Markets, and the owner's account."""
