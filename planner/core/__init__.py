"""What a plan is, and the pure rules about it. Nothing here does I/O."""
