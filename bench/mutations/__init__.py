"""Replays routines on pages that have changed. See README.md."""
