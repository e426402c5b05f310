"""Sweeps, comparisons, learning curves and the slides' table."""
