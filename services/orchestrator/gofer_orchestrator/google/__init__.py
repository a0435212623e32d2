"""Google's APIs: signing in with a secret credential, and Sheets."""
