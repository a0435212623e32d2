"""What opens a file. It runs only in the process that `workspace` starts for each job."""
