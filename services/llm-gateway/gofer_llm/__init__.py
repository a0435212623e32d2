"""Routes model calls, with retries, fallback, caching and metering."""
