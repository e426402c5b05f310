"""Learners, one to a file, all with the same signature."""
