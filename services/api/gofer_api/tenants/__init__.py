"""Organizations: what they may use, what they have used, and what was done in their name."""
