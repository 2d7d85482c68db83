"""What there is, what an account holds, and what it did."""
