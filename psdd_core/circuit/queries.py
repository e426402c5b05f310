"""Questions for a circuit or a mixture. Events and evidence are any formulas over its variables."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.circuit import checks, descent
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.conditioning import conditioned, log_probability
from psdd_core.circuit.engine.evaluation import chunks
from psdd_core.circuit.fitting import edge_counts, uniform
from psdd_core.circuit.mixture import Mixture, Psdd, parts
from psdd_core.errors import PsddError
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.rows import MISSING, Floats, Indices, Rows

WORLDS_TRIED = 2**16
"""Without determinism, an answer is exact if it takes no more worlds than this, and otherwise says so."""
WORLDS_AT_ONCE = 2**15
ENTROPY_DRAWS = 20_000
IMPOSSIBLE = "The evidence is impossible: it has probability 0, so nothing can be concluded from it."


class World(NamedTuple):
    assignment: dict[str, int]
    probability: float
    """Given the evidence."""
    exact: bool
    """If not, a more probable world may exist."""


class Filled(NamedTuple):
    rows: Rows
    impossible: NDArray[np.bool_]
    """The rows that no values could make possible. They are left as they were."""
    exact: bool


class Entropy(NamedTuple):
    nats: float
    exact: bool
    """If not, it is estimated from drawn rows."""


def probability(model: Psdd, event: Expr, given: Expr = TRUE) -> float:
    """Pr(event | given)."""
    both, evidence = (_log_probability(model, expr) for expr in (conjunction([event, given]), given))
    if evidence == -np.inf:
        raise PsddError(IMPOSSIBLE)
    return min(1.0, float(np.exp(both - evidence)))


def condition(model: Psdd, given: Expr) -> Psdd:
    """The model of Pr(· | given)."""
    if given == TRUE:
        return model
    _check_names(model, given)
    results = [(*conditioned(circuit, given), weight) for circuit, weight in parts(model)]
    members = tuple(circuit for circuit, _, _ in results if circuit)
    if not members:
        raise PsddError(IMPOSSIBLE)
    logs = np.array([log + np.log(weight) for circuit, log, weight in results if circuit])
    return Mixture(members, np.exp(logs - np.logaddexp.reduce(logs))) if len(members) > 1 else members[0]


def marginals(model: Psdd, given: Expr = TRUE) -> Floats:
    """Pr(X | given) for every variable X."""
    total = np.zeros(len(model.variables))
    for circuit, weight in parts(condition(model, given)):
        leaves = circuit.split(edge_probabilities(circuit))[1]
        total += weight * np.bincount(circuit.vnode[: len(leaves)], leaves[:, 1])
    return total.clip(0, 1)


def edge_probabilities(circuit: Circuit) -> Floats:
    """For each edge, the probability that a drawn world takes it."""
    return edge_counts(circuit, _unknown(circuit))


def most_probable(model: Psdd, given: Expr = TRUE) -> World:
    # Evidence keeps determinism, and the circuit without it is quicker to check.
    deterministic, model = _deterministic(model), condition(model, given)
    rows, exact = _most_probable(model, _unknown(model), deterministic)
    assignment = dict(zip(model.variables, rows[0].tolist(), strict=True))
    return World(assignment, min(1.0, float(np.exp(model.log_likelihoods(rows)[0]))), exact)


def draw_rows(model: Psdd, count: int, given: Expr = TRUE, seed: int = 0) -> Rows:
    if count < 0 or seed < 0:
        raise PsddError("The number of rows and the seed must be 0 or more.")
    limits.check(count * len(model.variables), limits.TABLE_CELLS, "The table to draw", "cells")
    circuits, weights = zip(*parts(condition(model, given)), strict=True)
    rng, rows = np.random.default_rng(seed), np.empty((count, len(model.variables)), np.int8)
    source = rng.choice(len(circuits), count, p=np.divide(weights, sum(weights)))
    for member, circuit in enumerate(circuits):
        which = np.flatnonzero(source == member)
        rows[which] = descent.draw(circuit, len(which), rng)
    return rows


def fill_missing(model: Psdd, rows: Rows) -> Filled:
    """Each row with the most probable values, taken together, for its missing cells."""
    impossible = model.log_likelihoods(rows) == -np.inf
    which = np.flatnonzero((rows == MISSING).any(1) & ~impossible)
    filled = rows.copy()
    filled[which], exact = _most_probable(model, rows[which], _deterministic(model))
    return Filled(filled, impossible, exact)


def entropy(model: Psdd, given: Expr = TRUE) -> Entropy:
    """The mean of -ln Pr(world)."""
    deterministic, model = _deterministic(model), condition(model, given)
    if deterministic:
        circuit = parts(model)[0][0]
        logs, shares, exact = circuit.log_parameters, edge_probabilities(circuit), True
    elif every := _completions(_unknown(model)):
        logs = model.log_likelihoods(every[0])
        shares, exact = np.exp(logs), True
    else:
        logs = model.log_likelihoods(draw_rows(model, ENTROPY_DRAWS))
        shares, exact = np.full(len(logs), 1 / len(logs)), False
    return Entropy(abs(float(shares @ np.nan_to_num(logs, neginf=0))), exact)


def model_count(model: Psdd, given: Expr = TRUE) -> int:
    """How many worlds the model's logic and `given` both allow, whatever their probability."""
    _check_names(model, given)
    if _deterministic(model):
        allowed, _ = conditioned(uniform(parts(model)[0][0]), given)
        return checks.path_counts(allowed)[-1] if allowed else 0
    bdds, roots = None, []
    for member, _ in parts(model):
        bdds, formulas = checks.node_formulas(member, bdds)
        roots.append(formulas[-1])
    assert bdds
    return bdds.count(bdds.conjoin(bdds.disjoin(*roots), bdds.compile(given)))


def _log_probability(model: Psdd, expr: Expr) -> float:
    _check_names(model, expr)
    logs = [np.log(weight) + log_probability(circuit, expr) for circuit, weight in parts(model)]
    return float(np.logaddexp.reduce(logs))


def _check_names(model: Psdd, expr: Expr) -> None:
    known = set(model.variables)
    for name in expr.names():
        if name not in known:
            raise PsddError(f"The circuit has no variable {name}.")


def _most_probable(model: Psdd, rows: Rows, deterministic: bool) -> tuple[Rows, bool]:
    """The best completion found for each possible row, and whether it is surely the best."""
    if deterministic:
        return descent.best_paths(parts(model)[0][0], rows), True
    if every := _completions(rows):
        return _likeliest(model, *every), True
    # Each member proposes a completion, and the whole model judges them all at once.
    circuits, filled = [circuit for circuit, _ in parts(model)], rows.copy()
    for which in chunks(np.arange(len(rows)), 1 + WORLDS_AT_ONCE // len(circuits)):
        owner = np.tile(which, len(circuits))
        proposed = np.concatenate([descent.best_paths(circuit, rows[which]) for circuit in circuits])
        filled[which] = _likeliest(model, np.where(rows[owner] == MISSING, proposed, rows[owner]), owner)
    return filled, False


def _likeliest(model: Psdd, worlds: Rows, owner: Indices) -> Rows:
    """Of each owner's worlds, the most probable."""
    order = np.lexsort((-model.log_likelihoods(worlds), owner))
    return worlds[order[np.unique(owner[order], return_index=True)[1]]]


def _deterministic(model: Psdd) -> bool:
    (circuit, _), *others = parts(model)
    return not others and checks.is_deterministic(circuit)


def _unknown(model: Psdd) -> Rows:
    return np.full((1, len(model.variables)), MISSING, np.int8)


def _completions(rows: Rows) -> tuple[Rows, Indices] | None:
    """Every world that agrees with a row, and that row's index; None if there are too many."""
    if np.exp2((rows == MISSING).sum(1).clip(max=64)).sum() > WORLDS_TRIED:
        return None
    owner = np.arange(len(rows))
    for x in np.flatnonzero((rows == MISSING).any(0)):
        gaps = np.flatnonzero(rows[:, x] == MISSING)
        rows, owner = np.concatenate([rows, rows[gaps]]), np.concatenate([owner, owner[gaps]])
        rows[gaps, x], rows[len(rows) - len(gaps) :, x] = 0, 1
    return rows, owner
