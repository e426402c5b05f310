"""Vtrees, circuits and the one engine that evaluates them."""
