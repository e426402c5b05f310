"""What a circuit computes, for many rows at once. The engine sees arrays, and never a `Circuit`.

A leaf's value is its weight for the variable's value, and a missing cell adds up both. A decision node's
value is the sum of weight × prime × sub over its elements. The root's value is the row's probability:

>>> from math import exp
>>> def value(circuit, node, row):
...     if node < len(circuit.kind):
...         cell = row[circuit.vnode[node]]
...         return sum(exp(circuit.leaf_log_weight[node, v]) for v in (0, 1) if cell in (v, MISSING))
...     elements = [(circuit.log_weight[e], circuit.prime[e], circuit.sub[e]) for e in circuit.elements(node)]
...     return sum(exp(w) * value(circuit, p, row) * value(circuit, s, row) for w, p, s in elements)

The engine computes the same values:

>>> import numpy as np
>>> import psdd_core as psdd
>>> from psdd_core.rows import MISSING
>>> circuit = psdd.sample("(A | B) & (B -> C)", seed=1)
>>> rows = np.array([[1, 0, 1], [0, 0, 1], [MISSING, 1, MISSING]], np.int8)
>>> np.allclose(np.exp(circuit.log_likelihoods(rows)), [value(circuit, circuit.root, row) for row in rows])
True

With other operations in place of + and ×, the same pass finds the most probable world (max, ×), counts
models (+, × with weights of 1), or tells which rows satisfy the circuit (∨, ∧). Start with `schedule`, which
does the passes. `evaluation` picks the cheapest arithmetic that is exact for each row, `bits` holds sets of
rows, and `patterns` saves repeating the work on rows that agree in some of their cells.
"""
