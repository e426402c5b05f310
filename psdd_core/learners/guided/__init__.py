"""Guided sampling: the rows that reach each node make the sampler's choices."""
