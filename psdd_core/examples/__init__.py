"""The built-in problems, their data and their pictures."""
