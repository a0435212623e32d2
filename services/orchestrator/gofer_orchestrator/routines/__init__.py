"""Learning a verified run as a routine, and replaying it."""
