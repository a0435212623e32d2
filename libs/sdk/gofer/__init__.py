"""The Python client for Gofer."""
