"""One folder for each family of chains."""
