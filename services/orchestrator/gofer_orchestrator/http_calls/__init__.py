"""HTTP without a browser: the requests of an HTTP Request block, and fetched files."""
