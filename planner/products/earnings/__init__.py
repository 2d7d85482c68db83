"""What a wallet earned over a period, and its statement. docs/earnings.md has the method."""
