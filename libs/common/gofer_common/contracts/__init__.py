"""The messages that services exchange, parsed once at each boundary."""
