"""Random circuits, and their distributions worked out one world at a time, without the engine."""

import itertools
import math

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, assemble
from psdd_core.circuit.fitting import estimate
from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.vtree import Vtree, nest
from psdd_core.logic.expression import Expr, literal


def worlds(variables):
    return np.array(list(itertools.product((0, 1), repeat=variables)), np.int8)


def chain(variables):
    """Independent fair coins on a right-linear vtree."""
    vtree = Vtree.from_nested([f"X{i + 1}" for i in range(variables)], nest(range(variables), lambda n: 1))
    primes, subs = np.reshape(vtree.children[variables:], (-1, 2)).T
    return assemble(vtree, range(vtree.root + 1), [BERNOULLI] * (vtree.root + 1), vtree.inner, primes, subs)[
        0
    ]


def random_circuit(seed, variables=None, overlap=False, zeros=False):
    """Primes may overlap. With `overlap` so may whole elements; with `zeros` some weights are 0."""
    rng = np.random.default_rng(seed)
    variables = variables or int(rng.integers(1, 7))
    nested = nest(rng.permutation(variables).tolist(), lambda n: int(rng.integers(1, n)))
    vtree = Vtree.from_nested([f"X{i + 1}" for i in range(variables)], nested)
    table, nodes, elements, made = worlds(variables), [], [], {}

    def weights(count):
        drawn = rng.dirichlet(np.ones(count))
        if zeros and count > 1 and rng.random() < 0.3:
            drawn[rng.integers(count)] = 0
        return [math.log(w / drawn.sum()) if w else -math.inf for w in drawn]

    def build(vnode):
        if vnode in made and rng.random() < 0.6:
            return made[vnode][rng.integers(len(made[vnode]))]
        if not vtree.children[vnode]:
            kind = int(rng.integers(3))
            support = (table[:, vnode] == kind) | (kind == BERNOULLI)
            nodes.append((vnode, kind, [[0, -math.inf], [-math.inf, 0], weights(2)][kind]))
        else:
            support, pairs = np.zeros(len(table), bool), []
            for _ in range(rng.integers(1, 8)):
                (prime, left), (sub, right) = map(build, vtree.children[vnode])
                if overlap or not (support & left & right).any():
                    support |= left & right
                    pairs.append((prime, sub))
            elements.extend(
                (len(nodes), *pair, w) for pair, w in zip(pairs, weights(len(pairs)), strict=True)
            )
            nodes.append((vnode, 0, [0, 0]))
        made.setdefault(vnode, []).append((len(nodes) - 1, support))
        return made[vnode][-1]

    reached = {build(vtree.root)[0]}
    for parent, prime, sub, _ in reversed(elements):
        reached |= {prime, sub} if parent in reached else set()
    number = {node: i for i, node in enumerate(sorted(reached))}
    vnode, kind, leaf_weight = zip(*(nodes[node] for node in number), strict=True)
    kept = [(number[n], number[p], number[s], w) for n, p, s, w in elements if n in reached]
    return assemble(vtree, vnode, kind, *np.array(kept).reshape(-1, 4).T, leaf_weight)[0]


def random_model(seed):
    """Every fourth is a mixture, two of whose members share a structure, and every fourth overlaps."""
    if seed % 4 == 3:
        first, *others = (random_circuit(seed + 100 * i, 5, zeros=True) for i in range(3))
        twin = estimate(first, np.random.default_rng(seed).random(len(first.log_parameters)), 0)
        return Mixture((first, *others, twin), np.array([0.1, 0.4, 0.3, 0.2]))
    return random_circuit(seed, overlap=seed % 4 == 2, zeros=seed % 3 == 0)


def random_expr(rng, variables, depth=2):
    if not depth or rng.random() < 0.15:
        return literal(str(rng.choice(variables)), rng.random() < 0.5)
    op = str(rng.choice(["and", "and", "or", "or", "xor", "implies", "atmost"]))
    return Expr(
        op, tuple(random_expr(rng, variables, rng.integers(depth)) for _ in range(rng.integers(2, 4))), k=1
    )


def index(rows):
    """Each row's place among `worlds`."""
    return np.asarray(rows) @ 2 ** np.arange(np.shape(rows)[-1])[::-1]


def node_values(circuit, world):
    values = [math.exp(circuit.leaf_log_weight[n, world[circuit.vnode[n]]]) for n in range(len(circuit.kind))]
    for node in range(len(values), circuit.root + 1):
        values.append(sum(element_value(circuit, values, e) for e in circuit.elements(node)))
    return values


def element_value(circuit, values, element):
    return (
        math.exp(circuit.log_weight[element]) * values[circuit.prime[element]] * values[circuit.sub[element]]
    )


def distribution(model):
    if hasattr(model, "members"):
        return model.weights @ np.array([distribution(member) for member in model.members])
    return np.array([node_values(model, world)[-1] for world in worlds(len(model.variables))])


def support(circuit):
    """Which worlds satisfy the circuit, whatever its weights."""
    live = [kind != 1 - value for kind in circuit.kind for value in (0, 1)] + [True] * circuit.size
    return distribution(circuit.with_parameters(np.where(live, 0, -np.inf))) > 0


def matches(rows, table):
    """Which worlds complete each row."""
    return ((rows[:, None] == table) | (rows[:, None] < 0)).all(2)


def random_rows(seed, count, variables, missing=0.0):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 2, (count, variables), dtype=np.int8)
    rows[rng.random(rows.shape) < missing] = -1
    return rows
