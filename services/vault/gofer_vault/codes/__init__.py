"""One-time codes and sign-in links: made from a seed, pushed, fetched or read from mail."""
