"""Truth tables and random formulas, written without BDDs."""

from functools import reduce
from itertools import product

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI
from psdd_core.logic.expression import FALSE, TRUE, Expr, literal
from psdd_core.logic.formula import Formula


def worlds(n):
    return np.array(list(product([0, 1], repeat=n)), np.int8)


def truth(expr, variables, rows):
    if expr.op == "var":
        return rows[:, variables.index(expr.name)] == 1
    if not expr.args:
        return np.full(len(rows), expr.op == "true")
    args = [truth(arg, variables, rows) for arg in expr.args]
    count = np.sum(args, axis=0)
    return {
        "not": lambda: ~args[0],
        "and": lambda: count == len(args),
        "or": lambda: count > 0,
        "xor": lambda: count % 2 == 1,
        "iff": lambda: reduce(np.equal, args),
        "implies": lambda: ~np.all(args[:-1], axis=0) | args[-1],
        "exactly": lambda: count == expr.k,
        "atmost": lambda: count <= expr.k,
        "atleast": lambda: count >= expr.k,
    }[expr.op]()


def random_expr(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return (
            rng.choice([TRUE, FALSE])
            if rng.random() < 0.04
            else literal(rng.choice(names), rng.random() < 0.5)
        )
    op = rng.choice(["not", "and", "or", "or", "xor", "iff", "implies", "exactly", "atmost", "atleast"])
    args = tuple(random_expr(rng, names, depth - 1) for _ in range(1 if op == "not" else rng.randint(2, 4)))
    return Expr(op, args, k=rng.randint(0, 5) if op in ("exactly", "atmost", "atleast") else 0)


def random_formula(rng, most=8):
    """A satisfiable formula, which may leave some of its variables unmentioned, and its truth table."""
    while True:
        names = tuple("ABCDEFGHIJKL"[: rng.randint(1, most)])
        expr = random_expr(rng, rng.sample(names, rng.randint(1, len(names))), 3)
        if (table := truth(expr, names, worlds(len(names)))).any():
            return Formula(expr, names), table


def node_values(circuit, rows):
    """Each node's probability for each row, straight from the definition."""
    values = []
    for node, v in enumerate(circuit.vnode):
        if node < len(circuit.kind):
            kind = circuit.kind[node]
            values.append(np.full(len(rows), 0.5) if kind == BERNOULLI else 1.0 * (rows[:, v] == kind))
        else:
            terms = [
                np.exp(circuit.log_weight[e]) * values[circuit.prime[e]] * values[circuit.sub[e]]
                for e in circuit.elements(node)
            ]
            values.append(sum(terms))
    return values


def support_of_psdd(circuit):
    """The worlds with a probability, once the circuit has been shown to be a PSDD that sums to 1."""
    values = node_values(circuit, worlds(len(circuit.variables)))
    for node in range(len(circuit.kind), len(circuit.vnode)):
        elements = circuit.elements(node)
        sides = {(circuit.vnode[circuit.prime[e]], circuit.vnode[circuit.sub[e]]) for e in elements}
        assert sides == {circuit.vtree.children[circuit.vnode[node]]}
        assert sum(1 * (values[circuit.prime[e]] > 0) for e in elements).max() == 1
    assert {*circuit.prime, *circuit.sub} == set(range(circuit.root))
    assert np.isclose(values[-1].sum(), 1)
    return values[-1] > 0


def skewed_rows(rng, table, count):
    """Models of a truth table, some far more likely than others."""
    models = worlds(len(table).bit_length() - 1)[table]
    return np.array(rng.choices(models, [rng.random() ** 8 + 1e-9 for _ in models], k=count))
