"""Stored credentials, pushed one-time codes, and connections to outside vaults."""
