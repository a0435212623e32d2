"""Reading, filling and splitting documents."""
