"""What each type of block does."""
