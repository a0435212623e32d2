"""Temporal workflows and activities: runs, the step loop and routines."""
