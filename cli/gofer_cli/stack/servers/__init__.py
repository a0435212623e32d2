"""One module for each server: how it is set up, started and known to be ready."""
