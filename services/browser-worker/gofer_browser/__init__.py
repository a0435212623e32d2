"""Holds Chromium sessions, and observes and acts on command. It never calls a model."""
