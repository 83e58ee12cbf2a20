"""Paper A: Profit Sharing with a learned temperature in each state."""
