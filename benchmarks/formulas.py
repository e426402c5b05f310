"""Formulas that are hard for a sampler, each with its model count from arithmetic or from the literature."""

from math import comb, factorial
from random import Random

from psdd_core.logic.formula import Formula
from psdd_core.logic.names import numbered
from psdd_core.logic.parser import parse

CNF_MODELS = {"C17": 32, "majority": 32, "cm82a": 32, "cm151a": 4_096, "parity": 65_536}
PHI_MODELS = [592, 19_808, 633_856, 20_283_392, 419_430_400, 492081165615938659272401879040, 2**100, 1_280]


def rankings(n: int) -> Formula:
    grid = [[f"R{item}_{place}" for place in range(n)] for item in range(n)]
    return parse("\n".join(f"exactly(1, {', '.join(line)})" for line in (*grid, *zip(*grid, strict=True))))


def pairs(n: int) -> Formula:
    return parse("\n".join(f"X{i} <-> Y{i}" for i in range(1, n + 1)))


def triples(n: int) -> Formula:
    """With 60, the constraint of the dna data set."""
    return parse("\n".join(f"atmost(1, X{3 * i + 1}..X{3 * i + 3})" for i in range(n)))


def shuffled_chain(n: int) -> Formula:
    """Each variable implies the next, but neither the names nor the lines show the order."""
    rng = Random(0)
    names = rng.sample(numbered(n), n)
    return parse("\n".join(f"{names[i]} -> {names[i + 1]}" for i in rng.sample(range(n - 1), n - 1)))


def queens(n: int) -> Formula:
    squares = [(row, column) for row in range(n) for column in range(n)]
    lines: dict[tuple[int, int], list[str]] = {}
    for row, column in squares:
        for line in enumerate((row, column, row + column, row - column)):
            lines.setdefault(line, []).append(f"Q{row}_{column}")
    counts = ["exactly", "exactly", "atmost", "atmost"]
    return parse("\n".join(f"{counts[way]}(1, {', '.join(names)})" for (way, _), names in lines.items()))


def hard_formulas() -> dict[str, tuple[Formula, int]]:
    return {
        "exactly 10 of 100": (parse("exactly(10, X1..X100)"), comb(100, 10)),
        "two teams, 5 of 113 each": (parse("exactly(5, X1..X113) & exactly(5, Y1..Y113)"), comb(113, 5) ** 2),
        "rankings of 5": (rankings(5), factorial(5)),
        "rankings of 8": (rankings(8), factorial(8)),
        "parity of 40": (parse(" xor ".join(numbered(40))), 2**39),
        "twenty Xi ↔ Yi": (pairs(20), 2**20),
        "dna's 60 constraints": (triples(60), 4**60),
        "⊤ over 1,500": (parse("true", numbered(1_500)), 2**1_500),
        "shuffled chain of 300": (shuffled_chain(300), 301),
        "eight queens": (queens(8), 92),
    }
