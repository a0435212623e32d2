"""Rows of data as a CSV, Excel, JSON Lines or Parquet file."""
