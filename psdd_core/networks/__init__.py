"""Bayesian networks, and the PSDDs that have exactly their distributions.

Start with `network.Network`. `conversion.to_circuit` turns one into a PSDD, and `files.bif` reads one.
"""
