"""The people of an organization: signing in, members and API keys."""
