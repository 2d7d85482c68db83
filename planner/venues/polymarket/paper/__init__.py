"""Paper trading: pretend money, real prices. Nothing that counts real money reads it."""
