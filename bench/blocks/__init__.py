"""Every block type and every interface, timed on a small and a large input."""
