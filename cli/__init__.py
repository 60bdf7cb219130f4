"""The commands: arguments in, messages and progress out."""
