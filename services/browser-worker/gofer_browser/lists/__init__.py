"""Gathering a whole list: see `actions/collect.py`."""
