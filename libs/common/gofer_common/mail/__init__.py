"""Talking to mail servers, and reading what they hold."""
