"""The asynchronous client, which is the source of `gofer.sync`: run `make sdk` after a change."""
