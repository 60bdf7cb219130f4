"""`tersely build`: run a recipe of commands into a dated folder, and reuse what has not changed."""
