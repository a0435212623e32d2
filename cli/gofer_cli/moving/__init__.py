"""`gofer import`: agents, folders and schedules from Skyvern, or from another Gofer."""
