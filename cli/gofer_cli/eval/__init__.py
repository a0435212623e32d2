"""`gofer eval`: suites of tasks with independent checks, run through the public API."""
