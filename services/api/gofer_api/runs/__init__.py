"""Starting, reading, following and canceling runs."""
