"""Sentences with their human compressions."""
