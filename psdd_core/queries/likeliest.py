"""The most probable worlds.

A path chooses one element at each node that it meets, and so spells out a world. `_PathSearch` lists a
circuit's paths in order of probability. In a deterministic circuit each world has one path, so that list is
the answer.

In other circuits and in mixtures, a world's probability is a sum over many paths, and the problem is hard.
There the best paths only propose worlds, which are then ranked by their full probabilities. An upper bound on
all other worlds tells how much of that ranking is certain.
"""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import heappop, heappush, merge
from itertools import count as counter
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.engine.evaluation import node_values
from psdd_core.circuit.engine.schedule import LOG_MAX
from psdd_core.circuit.mixture import Mixture, Psdd, parts
from psdd_core.errors import PsddError
from psdd_core.logic.columns.worlds import completion_counts, completions
from psdd_core.logic.truth import holds
from psdd_core.queries.evidence import Posterior
from psdd_core.rows import Floats, Rows

WORLDS_TRIED = 2**16
"""Without determinism, all the worlds are tried if there are no more than this."""
PROPOSED_CELLS = 2**15
"""Extra paths propose worlds until those worlds have this many cells in all."""
ROUNDING = 1e-9
"""Differences smaller than this are taken to be rounding errors."""


class TopWorlds(NamedTuple):
    """The most probable worlds in order. Worlds of probability 0 are left out."""

    rows: Rows
    log_probabilities: Floats
    """Each world's log probability, given the evidence."""
    sure: int
    """How many of the first worlds have a certain rank. After those, a likelier world may be missing."""
    exact: bool
    """Whether these are surely all the worlds that were asked for."""


def top_worlds(posterior: Posterior, count: int) -> TopWorlds:
    """The `count` most probable worlds under the evidence, or fewer if fewer are possible."""
    model = posterior.model
    if count < 1:
        raise PsddError(f"The number of worlds must be 1 or more, not {count}.")
    searches = [_PathSearch(piece, log, posterior.row) for piece, log in posterior.pieces]
    paths = _within_limit(merge(*(each.paths(each.root) for each in searches), key=lambda path: -path[0]))
    circuits = [circuit for circuit, _ in parts(model)]
    if len(circuits) == 1 and is_deterministic(circuits[0]):
        joint, worlds = zip(*islice(paths, min(count, sys.maxsize)), strict=True)
        return _first_worlds(
            _rows(worlds), (np.array(joint) - posterior.log_evidence).clip(max=0), count, -np.inf
        )

    bests = [path for search in searches for path in search.members_best()]
    found, last = dict.fromkeys(world for _, world in bests), -np.inf
    more = PROPOSED_CELLS // len(model.variables)
    for seen, (log, world) in enumerate(paths):
        if (len(found) >= count and seen >= count + more) or seen >= count * len(circuits) + more:
            last = log
            break
        found[world] = None
    rows, logs = _ranked(posterior, _rows(found))
    # A world that was not proposed has at most the probability that the proposed worlds leave over. If the
    # members are deterministic, it also has no more in each member than the last path that was looked at.
    bound = np.log(max(0, 1 - np.exp(logs).sum()) + 1e-12) if last > -np.inf else -np.inf
    by_paths = np.logaddexp.reduce([min(log, last) for log, _ in bests]) - posterior.log_evidence
    if bound > logs[:count].min() and by_paths <= logs[0] + ROUNDING and all(map(is_deterministic, circuits)):
        bound = min(bound, by_paths)
    if not (top := _first_worlds(rows, logs, count, bound)).exact and (every := every_world(posterior)):
        return _first_worlds(*every, count, -np.inf)
    return top


def every_world(posterior: Posterior) -> tuple[Rows, Floats] | None:
    """The possible worlds in order, with their log probabilities. None if there are too many to try."""
    model, row = posterior.model, posterior.row[None]
    # A model that ignores the formula can break the columns' rules.
    for columns in dict.fromkeys([model.columns, ()]):
        if completion_counts(model.variables, columns, row)[0] <= WORLDS_TRIED:
            worlds = completions(model.variables, columns, row)[0]
            rows, logs = _ranked(posterior, worlds[holds(posterior.given, model.variables, worlds)])
            if np.exp(logs).sum() > 1 - ROUNDING:
                return rows, logs
    return None


def _first_worlds(rows: Rows, logs: Floats, count: int, bound: float) -> TopWorlds:
    """The first `count` of the ranked worlds. No world outside them has a log probability above `bound`."""
    sure = int((logs[:count] >= bound - ROUNDING).sum())
    return TopWorlds(rows[:count], logs[:count], sure, sure == count or bound == -np.inf)


def _ranked(posterior: Posterior, worlds: Rows) -> tuple[Rows, Floats]:
    """The possible ones among these worlds, the likeliest first, with their log probabilities."""
    logs = (posterior.model.log_likelihoods(worlds) - posterior.log_evidence).clip(max=0)
    order = np.argsort(-logs, kind="stable")[: np.count_nonzero(logs > -np.inf)]
    return worlds[order], logs[order]


def _rows(worlds: Iterable[bytes]) -> Rows:
    return np.array([np.frombuffer(world, np.int8) for world in worlds])


def _within_limit(paths: Iterator[tuple[float, bytes]]) -> Iterator[tuple[float, bytes]]:
    for seen, path in enumerate(paths, 1):
        limits.check(seen * len(path[1]), limits.CIRCUIT_ELEMENTS, "The list of likeliest worlds", "cells")
        yield path


class _PathSearch:
    """A best-first search for the paths that agree with a row of evidence.

    Each path after the best one follows an earlier path up to some node, takes that node's next best edge,
    and takes the best edges from there on.
    """

    def __init__(self, model: Psdd, log_weight: float, row: Rows) -> None:
        self._model, self._schedule, self._log_weight = model, model.schedule, log_weight
        inputs = np.where(row[:, None] == [1, 0], -np.inf, 0)
        best = np.concatenate(
            [node_values(model.schedule, model.log_parameters, LOG_MAX, row), inputs.ravel(), [0]]
        )
        self._terms = model.log_parameters + best[self._schedule.left] + best[self._schedule.right]
        self._first = self._schedule.parent.searchsorted(np.arange(len(self._schedule.height) + 1))
        self._options = cache(self._sorted_edges)
        self.root = len(self._schedule.height) - 1

    def paths(self, top: int) -> Iterator[tuple[float, bytes]]:
        """The log probability and the world of each path from `top`, the likeliest first."""
        if not (options := self._options(top)):
            return
        nodes, variables, ties = len(self._schedule.height), self._schedule.variables, counter()
        # Linked lists, so that paths share their beginnings: the nodes still to visit, and the inputs read.
        heap: list[tuple[float, int, int, Any, Any]] = [(-options[0][0], next(ties), 0, (top, None), None)]
        while heap:
            cost, _, rank, pending, read = heappop(heap)
            while pending:
                node, rest = pending
                if node >= nodes:
                    pending, read = rest, (node - nodes, read)
                    continue
                term, left, right = (options := self._options(node))[rank]
                if rank + 1 < len(options):
                    heappush(heap, (cost + term - options[rank + 1][0], next(ties), rank + 1, pending, read))
                pending, rank = (left, rest if right >= nodes else (right, rest)), 0
            world = bytearray(variables)
            while read:
                literal, read = read
                world[literal >> 1] = literal & 1
            yield self._log_weight - cost, bytes(world)

    def members_best(self) -> list[tuple[float, bytes]]:
        """The likeliest path through each member."""
        if not isinstance(self._model, Mixture):
            return list(islice(self.paths(self.root), 1))
        return [
            (self._log_weight + term, next(self.paths(member))[1])
            for term, member, _ in self._options(self.root)
        ]

    def _sorted_edges(self, node: int) -> list[tuple[float, int, int]]:
        """A node's possible edges, the best first: the log probability of its best path, and its children."""
        own = slice(self._first[node], self._first[node + 1])
        edges = zip(
            self._terms[own].tolist(),
            self._schedule.left[own].tolist(),
            self._schedule.right[own].tolist(),
            strict=True,
        )
        return sorted((edge for edge in edges if edge[0] > -np.inf), key=lambda edge: -edge[0])
