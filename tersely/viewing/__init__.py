"""Ways to see a result: its deletions, the reason for each, and a page for a whole run."""
