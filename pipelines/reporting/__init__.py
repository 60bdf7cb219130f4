"""What `tersely report` shows of each kind of result."""
