"""Compiled dynamic programs. They know scores and constraints, and nothing of text."""
