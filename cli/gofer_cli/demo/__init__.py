"""`gofer demo`: a supplier portal, and a routine that a model recorded on it."""
