"""Example problems, comparisons and the slides' table."""
