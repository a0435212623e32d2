"""Running a Code block's Python with no network, no host files and limited resources."""
