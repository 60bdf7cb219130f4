"""Summaries that choose and compress sentences together."""
