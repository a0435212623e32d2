"""Seals and resolves secrets. The only holder of a Vault token."""
