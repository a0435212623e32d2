"""Uploading a run's files to a bucket, a container, a server or a Drive folder."""
