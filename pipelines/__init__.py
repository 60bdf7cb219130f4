"""The Beam jobs: read, transform, write, commit."""
