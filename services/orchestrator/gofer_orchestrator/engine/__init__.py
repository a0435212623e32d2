"""The step loop: observe, decide, act, check."""
