"""The chain has the last word: finding transactions, and what they prove."""
