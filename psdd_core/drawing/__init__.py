"""Turns circuits, vtrees and results into SVG drawings and plots.

For a circuit, start with `circuit.py`, which draws any part of one with Graphviz. `column_leaves.py` first
makes each column one leaf, `labels.py` says what stands in each node, and `excerpt.py` chooses the part that
fits the screen. `shapes.py` has the pieces of the drawings that need no Graphviz, such as `prime_tree.py`,
`distribution.py` and `pictures.py`. `export.py` writes picture files.
"""
