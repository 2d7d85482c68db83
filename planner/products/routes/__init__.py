"""Routes: one plan whose legs take money from one place to another."""
