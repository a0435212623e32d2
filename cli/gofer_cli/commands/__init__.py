"""One module for each family of commands. They import what is slow only when they run."""
