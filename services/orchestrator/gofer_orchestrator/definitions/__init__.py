"""Agent files: reading them, checking them, and the order of their blocks."""
