"""Bayesian networks, and the PSDDs that have exactly their distributions.

Start with `network.Network`. `conversion.to_circuit` turns one into a PSDD, and `files.bif` reads one.
`table_circuits` makes a PSDD for each of a small network's tables, for the walkthrough that multiplies them.
"""
