"""Email, out over SMTP and in over IMAP."""
