"""Searching the web through SerpAPI or Exa."""
