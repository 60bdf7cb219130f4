"""Mine compression pairs from articles and their abstracts (Knight and Marcu; Galley and McKeown)."""

MAX_SUBSTITUTIONS = 6
# Chosen by reading samples: see docs/align.md.
MIN_OVERLAP = 0.9
