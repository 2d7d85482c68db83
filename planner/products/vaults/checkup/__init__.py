"""Whether anything needs the owner."""
