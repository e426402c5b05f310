"""Several circuits for one formula, each drawn over its distribution, with its size and likelihood."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.drawing.distribution import world_bars
from psdd_core.drawing.page_layout import paragraph, side_by_side, stacked
from psdd_core.drawing.pictures import Picture
from psdd_core.drawing.shapes import Figure
from psdd_core.drawing.thumbnail import thumbnail
from psdd_core.errors import TooLargeError
from psdd_core.figures import fixed
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.progress import report
from psdd_core.rows import Cases, Floats
from psdd_core.sampling.sampler import compile_circuit

_WIDTH, _CIRCUIT_HEIGHT, _BARS_HEIGHT = 420, 82, 120
_MOST_SEEDS, _ELEMENTS_TRIED = 40, 4_000
"""A search through seeds ends after this many seeds, or once its circuits add up to this many elements."""
_ROWS_COMPARED, _SAME_LOG_PROBABILITY = 200, 0.05
"""Two distributions count as the same if they agree this closely on this many rows."""


class Portrait(NamedTuple):
    """What is shown of one circuit."""

    figure: Figure
    size: int
    log_likelihood: float | None
    """The mean over the held-out rows, if there are any."""
    legend: str
    has_hatching: bool

    @property
    def facts(self) -> str:
        size = counted(self.size, "element")
        if self.log_likelihood is None:
            return size
        return f"{size}, log-likelihood {fixed(self.log_likelihood, 2)}"


def portraits(
    circuits: Sequence[Circuit],
    variables: Sequence[str],
    train: Cases,
    held_out: Cases,
    picture: Picture | None,
) -> list[Portrait]:
    """Draw the circuits' bars to one scale. The rows are over `variables`; other circuits get no rows."""
    bars, scores = [], list[float | None]()
    index = {name: x for x, name in enumerate(variables)}
    for circuit in circuits:
        if index.keys() != set(circuit.variables):
            bars.append(world_bars(circuit))
            scores.append(None)
            continue
        order = np.array([index[name] for name in circuit.variables])
        bars.append(world_bars(circuit, train.over(order), picture))
        scores.append(
            held_out.mean(circuit.log_likelihoods(held_out.rows[:, order])) if held_out.total else None
        )
    tallest = max(each.tallest for each in bars)
    drawn = []
    for circuit, own, score in zip(circuits, bars, scores, strict=True):
        parts = thumbnail(circuit, _WIDTH, _CIRCUIT_HEIGHT), own.figure(_WIDTH, _BARS_HEIGHT, tallest)
        figure = stacked(parts, gap=4, centred=True)
        drawn.append(Portrait(figure, circuit.size, score, own.legend, bool(own.forbidden.any())))
    return drawn


def as_one_figure(titled: Sequence[tuple[str, Portrait]]) -> Figure:
    """The portraits in rows of three, for a talk or for print."""
    cards = [
        stacked([paragraph(f"{title}: {portrait.facts}", _WIDTH, bold=True), portrait.figure], 2)
        for title, portrait in titled
    ]
    return side_by_side(cards, gap=20, width=3 * _WIDTH + 40)


def other_circuits(sampler: Sampler, formula: Formula, train: Cases, count: int) -> dict[int, Circuit]:
    """Up to `count` fitted circuits by their seeds, starting with the sampler's own seed.

    Their distributions all differ. If too few such are found, circuits that differ only in size are added.
    """
    distinct, resized = dict[int, Circuit](), dict[int, Circuit]()
    seen: list[tuple[int, Floats]] = []
    for seed, circuit in _fitted_circuits(sampler, formula, train, at_least=count):
        logs = circuit.log_likelihoods(train.rows[:_ROWS_COMPARED])
        sizes_alike = [size for size, other in seen if np.allclose(logs, other, atol=_SAME_LOG_PROBABILITY)]
        seen.append((circuit.size, logs))
        if not sizes_alike:
            distinct[seed] = circuit
        elif circuit.size not in sizes_alike:
            resized[seed] = circuit
        if len(distinct) == count:
            break
    return dict(sorted([*distinct.items(), *resized.items()][:count]))


def next_seed(sampler: Sampler, formula: Formula, train: Cases) -> int | None:
    """A later seed that gives another distribution, or at least another size. None if none was found."""
    _, *others = other_circuits(sampler, formula, train, 2)
    return others[0] if others else None


def _fitted_circuits(
    sampler: Sampler, formula: Formula, train: Cases, at_least: int
) -> Iterator[tuple[int, Circuit]]:
    """Yield each seed from the sampler's own on, with its circuit, until the search has been long enough."""
    first, elements = sampler.settings.seed, 0
    for seed in range(first, first + _MOST_SEEDS):
        if elements > _ELEMENTS_TRIED and seed - first >= at_least:
            return
        report(f"seed {seed}")
        try:
            circuit = sampler.reseeded(seed).run(formula).circuit
        except TooLargeError:
            if seed == first:
                raise
            continue  # This seed's vtree does not fit the budget.
        elements += circuit.size
        yield seed, fit(circuit, train.rows, sampler.pseudocount, train.counts)


def smallest_seed(sampler: Sampler, formula: Formula) -> int:
    """Of some seeds from the sampler's own on, the one whose vtree allows the smallest circuit."""
    sizes, first = dict[int, int](), sampler.settings.seed
    for seed in range(first, first + _MOST_SEEDS):
        with suppress(TooLargeError):
            sizes[seed] = compile_circuit(formula, settings=sampler.reseeded(seed).settings).size
        if not sizes or sum(sizes.values()) > _ELEMENTS_TRIED:
            break
    return min(sizes, key=sizes.__getitem__, default=first)
