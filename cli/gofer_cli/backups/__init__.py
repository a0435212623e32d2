"""`gofer backup` and `gofer restore`."""
