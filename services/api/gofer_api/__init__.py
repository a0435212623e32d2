"""The public REST API and its event streams."""
