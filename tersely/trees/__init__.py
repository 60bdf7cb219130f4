"""Constituency trees with heads: made from a parse or a treebank, aligned, and turned into rules."""
