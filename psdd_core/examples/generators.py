"""Seeded data for the examples. Every row satisfies its formula."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds
from psdd_core.rows import Rows

RowGenerator = Callable[[Formula, int, Generator], Rows]
"""Draws rows from a distribution. Any random parameters come first, so they depend on the seed alone."""

DIGITS = "1111110 0110000 1101101 1111001 0110011 1011011 1011111 1110000 1111111 1111011".split()  # noqa: SIM905
"""The lit segments of 0 to 9, clockwise from the top, the middle last."""
FAULT = 0.1
"""The chance that a segment shows the opposite of what it should."""

ENROLMENT = {
    "0010": 6,
    "0011": 54,
    "0111": 10,
    "1000": 5,
    "1010": 1,
    "1011": 0,
    "1100": 13,
    "1110": 8,
    "1111": 3,
}
"""Students by their values of L, K, P and A (Kisa et al. 2014, as tabled by Antonucci et al. 2019)."""

WORKED_EXAMPLE = {
    "00000": 70, "00001": 6, "00010": 5, "00011": 45, "00100": 40, "00101": 5,
    "00110": 4, "00111": 85, "01010": 60, "01101": 90, "01111": 20, "11110": 70,
}  # fmt: skip
"""Invented counts for the values of A to E.

D and E go together where A and B are false, so the sampler's choices there change the distribution.
"""

TITANIC = {
    ("male", "child"): [(0, 5), (0, 11), (35, 13), (0, 0)],
    ("female", "child"): [(0, 1), (0, 13), (17, 14), (0, 0)],
    ("male", "adult"): [(118, 57), (154, 14), (387, 75), (670, 192)],
    ("female", "adult"): [(4, 140), (13, 80), (89, 76), (3, 20)],
}
"""How many died and survived in first, second and third class and in the crew.

From Dawson, Journal of Statistics Education 3(3), 1995.
"""

RUNNERS = "ABCD"
BLOCKS = 3
"""The grid is this many blocks wide and high."""


def bits(words: list[str]) -> Rows:
    """
    >>> bits(["10", "11"]).tolist()
    [[1, 0], [1, 1]]
    """
    return np.array([list(word) for word in words], np.int8)


def bayesian_network(formula: Formula, count: int, rng: Generator) -> Rows:
    """Rows of a random Bayesian network, less those that break the formula.

    The variables come in random order, each with two random parents among the earlier ones and a probability
    uniform on (0.05, 0.95) for each case. Rejection suits only formulas that allow many of the worlds.
    """
    order = rng.permutation(width := len(formula.variables))
    parents = [rng.choice(order[:place], min(place, 2), replace=False) for place in range(width)]
    tables = rng.uniform(0.05, 0.95, (width, 4))
    kept = [np.empty((0, width), np.int8)]
    while sum(map(len, kept)) < count:
        rows = np.empty((4096, width), np.int8, order="F")
        for variable, its_parents, table in zip(order, parents, tables, strict=True):
            case = rows[:, its_parents] @ np.array([1, 2])[: len(its_parents)]
            rows[:, variable] = rng.random(len(rows)) < table[case]
        kept.append(rows[holds(formula.expr, formula.variables, rows)])
    return np.ascontiguousarray(np.concatenate(kept)[:count])


def faulty_digits(formula: Formula, count: int, rng: Generator) -> Rows:
    """A uniform digit's seven segments, then the seven that a faulty display shows."""
    true = bits(DIGITS)[rng.integers(10, size=count)]
    return np.hstack([true, true ^ (rng.random(true.shape) < FAULT)])


def rainy_days(formula: Formula, count: int, rng: Generator) -> Rows:
    """Values of Rain, Hose, Wet and Coat, with strong patterns that the formula does not force."""
    coins = rng.random((4, count))
    rain = coins[0] < 0.4
    hose = coins[1] < np.where(rain, 0.05, 0.45)
    wet = rain | (coins[2] < np.where(hose, 0.92, 0.04))
    coat = coins[3] < np.where(rain, 0.92, 0.08)
    return np.stack([rain, hose, wet, coat], axis=1).astype(np.int8)


def students(formula: Formula, count: int, rng: Generator) -> Rows:
    """The hundred students in random order. They are repeated if more rows are wanted."""
    return _shuffled(_counted_rows(ENROLMENT), count, rng)


def worked_example(formula: Formula, count: int, rng: Generator) -> Rows:
    """The rows of WORKED_EXAMPLE in random order. They are repeated if more rows are wanted."""
    return _shuffled(_counted_rows(WORKED_EXAMPLE), count, rng)


def _counted_rows(counts: dict[str, int]) -> Rows:
    return np.repeat(bits(list(counts)), list(counts.values()), axis=0)


def titanic(formula: Formula, count: int, rng: Generator) -> Rows:
    """The 2,201 people on board in random order. They are repeated if more rows are wanted."""
    people = [
        [*(place == other for other in range(len(classes))), sex == "male", age == "adult", survived]
        for (sex, age), classes in TITANIC.items()
        for place, fates in enumerate(classes)
        for survived, number in enumerate(fates)
        for _ in range(number)
    ]
    return _shuffled(np.array(people, np.int8), count, rng)


def _shuffled(table: Rows, count: int, rng: Generator) -> Rows:
    return rng.permutation(np.tile(table, (-(-count // len(table)), 1)))[:count]


def colourings(formula: Formula, count: int, rng: Generator) -> Rows:
    """Maps in three colours that obey the formula. Each region prefers some colours to others."""
    taste = rng.uniform(0.2, 1, len(formula.variables))
    colours = np.indices([3] * len(formula.columns)).reshape(len(formula.columns), -1).T
    maps = np.eye(3, dtype=np.int8)[colours].reshape(len(colours), -1)
    maps = maps[holds(formula.expr, formula.variables, maps)]
    weights = np.exp(maps @ np.log(taste))
    return rng.choice(maps, count, p=weights / weights.sum())


def races(formula: Formula, count: int, rng: Generator) -> Rows:
    """Plackett-Luce rankings, in which each runner is twice as strong as the next."""
    strengths = -np.log(2) * np.arange(len(RUNNERS))
    places = np.argsort(np.argsort(-(strengths + rng.gumbel(size=(count, len(RUNNERS))))))
    return np.eye(len(RUNNERS), dtype=np.int8)[places].reshape(count, -1)


def street(direction: str, row: int, column: int) -> str:
    """The variable of the street that leaves a junction for the east (E) or south (S)."""
    return f"{direction}{row * (BLOCKS + (direction == 'S')) + column + 1}"


def routes(formula: Formula, count: int, rng: Generator) -> Rows:
    """Walks from the north-west corner to the south-east one, with a random bias at each junction."""
    eastward = rng.uniform(0.15, 0.85, (BLOCKS + 1, BLOCKS + 1))
    eastward[BLOCKS, :], eastward[:, BLOCKS] = 1, 0
    rows = np.zeros((count, len(formula.variables)), np.int8)
    for world in rows:
        row = column = 0
        for coin in rng.random(2 * BLOCKS):
            east = bool(coin < eastward[row, column])
            world[formula.variables.index(street("E" if east else "S", row, column))] = 1
            row, column = row + (not east), column + east
    return rows
