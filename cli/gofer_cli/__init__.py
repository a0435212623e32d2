"""The `gofer` command and the local stack."""
