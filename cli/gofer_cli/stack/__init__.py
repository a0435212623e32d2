"""The local stack: its home, its servers and the process that runs them."""
