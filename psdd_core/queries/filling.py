"""The most probable completion (MPE) of each row with missing cells. No row's result depends on another.

In a deterministic circuit, one pass of max-product finds it exactly. For any other model the problem is hard,
so a row's completions are all tried if they are few, and otherwise the members of the mixture propose some.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.descent import best_paths
from psdd_core.circuit.engine import bits
from psdd_core.circuit.engine.evaluation import chunks
from psdd_core.circuit.engine.schedule import TABLE_CELLS
from psdd_core.circuit.mixture import Mixture, Psdd, parts
from psdd_core.logic.columns.worlds import completion_counts, completions, located, value_places
from psdd_core.progress import Progress, silent
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import every_world
from psdd_core.rows import MISSING, Indices, Rows

COMPLETIONS_TRIED = 256
"""Without determinism, a row with no more completions than this has them all tried."""
PROPOSALS = 8
"""For any other row, this many members propose a completion: those that explain the row best."""


class Filled(NamedTuple):
    rows: Rows
    impossible: NDArray[np.bool_]
    """The rows that no values could make possible. They are left as they were."""
    exact: bool
    """If False, a more probable completion of some row may exist."""


def fill_missing(model: Psdd, rows: Rows, progress: Progress = silent) -> Filled:
    """Each row with the most probable values, taken together, for its missing cells."""
    mixture = model if isinstance(model, Mixture) else Mixture((model,), np.ones(1))
    (circuit, _), *others = parts(mixture)
    deterministic = not others and is_deterministic(circuit)
    ways = completion_counts(model.variables, model.columns, rows)
    few = (ways <= COMPLETIONS_TRIED) & (not deterministic)
    ranked_worlds = None if deterministic or few.all() else every_world(Posterior(model))
    filled, impossible, exact = rows.copy(), np.zeros(len(rows), bool), True
    step = 1 + TABLE_CELLS // max(len(mixture.members), 16 * len(model.variables))
    for which in chunks(np.arange(len(rows)), step):
        progress(which[0] / len(rows), "Filling in")
        some, rest = which[few[which]], which[~few[which]]
        filled[some], impossible[some] = _likeliest(
            mixture, *completions(model.variables, model.columns, rows[some])
        )
        if ranked_worlds:
            filled[rest], impossible[rest] = _first_match(ranked_worlds[0], rows[rest])
        elif deterministic:
            impossible[rest] = circuit.log_likelihoods(rows[rest]) == -np.inf
            gaps = rest[~impossible[rest] & (rows[rest] == MISSING).any(1)]
            filled[gaps] = best_paths(circuit, rows[gaps])
        else:
            filled[rest], impossible[rest], sure = _proposed(mixture, rows[rest])
            exact &= sure
    filled[impossible] = rows[impossible]
    repaired = _repair_columns(model, rows, filled, ~impossible)
    return Filled(filled, impossible, exact and not repaired)


def _likeliest(model: Psdd, worlds: Rows, owner: Indices) -> tuple[Rows, NDArray[np.bool_]]:
    """For each row, the likeliest of the worlds that `owner` assigns to it, and whether it is impossible."""
    logs = model.log_likelihoods(worlds)
    # Rounding errors depend on the other rows in the batch, so they must not break ties.
    order = np.lexsort((-logs.round(9), owner))
    best = order[np.unique(owner[order], return_index=True)[1]]
    return worlds[best], logs[best] == -np.inf


def _first_match(worlds: Rows, rows: Rows) -> tuple[Rows, NDArray[np.bool_]]:
    """For each row, the first of the worlds that agrees with it, and whether none does."""
    # For each variable, the worlds that agree with a cell of 0, of 1, and of MISSING (the last index).
    agreeing = np.stack([bits.pack(worlds == 0), bits.pack(worlds), bits.pack(worlds >= 0)], axis=1)
    variables = np.arange(rows.shape[1])
    firsts, none = np.zeros(len(rows), np.intp), np.zeros(len(rows), bool)
    for at, row in enumerate(rows):
        matches = bits.unpack(np.bitwise_and.reduce(agreeing[variables, row]), len(worlds))
        firsts[at] = matches.argmax()
        none[at] = not matches[firsts[at]]
    return worlds[firsts], none


def _proposed(mixture: Mixture, rows: Rows) -> tuple[Rows, NDArray[np.bool_], bool]:
    """Return each row's best proposed completion, the impossible rows, and whether all are surely best."""
    shares = mixture.log_shares(rows)
    chosen = np.argsort(-shares.round(9), axis=0, kind="stable")[:PROPOSALS]
    chosen[np.take_along_axis(shares, chosen, 0) == -np.inf] = -1
    proposals = np.tile(rows.clip(0), (len(chosen), 1, 1))
    for member, (circuit, _) in enumerate(parts(mixture)):
        if len(at := np.argwhere(chosen == member)):
            proposals[at[:, 0], at[:, 1]] = best_paths(circuit, rows[at[:, 1]])
    owner = np.tile(np.arange(len(rows)), len(chosen))
    best, impossible = _likeliest(mixture, proposals.reshape(-1, rows.shape[1]), owner)
    # A completion that has half of its row's probability cannot be beaten.
    sure = mixture.log_likelihoods(best) >= np.logaddexp.reduce(shares) - np.log(2)
    return best, impossible, bool(sure.all())


def _repair_columns(model: Psdd, rows: Rows, filled: Rows, possible: NDArray[np.bool_]) -> bool:
    """Mend columns that a relaxed circuit filled with no value or with two. Return whether there were any."""
    repaired = False
    for column, at in located(model.variables, model.columns):
        wrong = possible & (rows[:, at] == MISSING).any(1) & (value_places(column, filled[:, at]) == MISSING)
        if wrong.any():
            opened, repaired = filled[wrong], True
            opened[:, at] = rows[wrong][:, at]
            filled[wrong] = _likeliest(model, *completions(model.variables, model.columns, opened))[0]
    return repaired
