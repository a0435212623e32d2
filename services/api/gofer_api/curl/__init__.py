"""Reading a cURL command as text. Nothing is run, and no file is opened."""
