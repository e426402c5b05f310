"""Writes formulas for people to read.

Start with `notation`, which writes an expression as Unicode or LaTeX. `phrasing` first turns binary variables
back into comparisons such as `sky = rain`. `describe` and `describe_values` find a short formula for a BDD.
"""
