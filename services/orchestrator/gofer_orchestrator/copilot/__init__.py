"""The Copilot: a durable conversation that builds, tests and mends a draft of an agent."""
