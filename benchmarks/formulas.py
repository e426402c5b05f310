"""Formulas that are hard for a sampler, each with its model count from arithmetic or from the literature."""

from itertools import combinations
from math import comb, factorial
from random import Random

from psdd_core.logic.bdd import compilation, conjoining, ordering
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import numbered
from psdd_core.logic.syntax.parser import parse

CNF_MODELS = {"C17": 32, "majority": 32, "cm82a": 32, "cm151a": 4_096, "parity": 65_536}
INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
"""Arto Inkala's sudoku of 2012, which propagation alone does not solve."""
SHARED_MODELS = {
    "formulas/grid-colouring.txt": 380_053_267_505_964,
    "cnf/s510.cnf": 2**25,
    "cnf/s641.cnf": 2**54,
    "cnf/s526.cnf": 2**24,
    "formulas/tree-colouring.txt": 3 * 2**254,
    "formulas/sudoku.txt": 1,
    "formulas/queens.txt": 724,
    "formulas/independent-groups.txt": 10**1000,
}
PHI_MODELS = [592, 19_808, 633_856, 20_283_392, 419_430_400, 492081165615938659272401879040, 2**100, 1_280]


def forget_compilations() -> None:
    """So that no timing gains from an earlier one."""
    for cached in (
        ordering.components,
        conjoining._conjoin_in_batches,
        compilation.compilation,
        compilation._simplified,
    ):
        cached.cache_clear()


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


def colourings(edges: list[tuple[int, int]], colours: int) -> Formula:
    nodes = range(1 + max(map(max, edges)))
    lines = [f"exactly(1, X{colours * node + 1}..X{colours * node + colours})" for node in nodes]
    lines += [f"~(X{colours * a + c} & X{colours * b + c})" for a, b in edges for c in range(1, colours + 1)]
    return parse("\n".join(lines))


def grid(side: int) -> list[tuple[int, int]]:
    return [(i, i + 1) for i in range(side**2) if (i + 1) % side] + [
        (i, i + side) for i in range(side**2 - side)
    ]


def sudoku(clues: str, *, clauses: bool = False) -> Formula:
    """`clues` goes row by row, with a dot for a blank. With `clauses`, it is written as in a DIMACS file."""
    names, groups = numbered(729), []
    for a, b in ((a, b) for a in range(9) for b in range(9)):
        box = [(a // 3 * 3 + i // 3, a % 3 * 3 + i % 3, b) for i in range(9)]
        for group in *zip(*(((a, b, i), (a, i, b), (i, a, b)) for i in range(9)), strict=True), box:
            groups.append([names[81 * row + 9 * column + digit] for row, column, digit in group])
    lines = [names[9 * cell + int(clue) - 1] for cell, clue in enumerate(clues) if clue != "."]
    for members in groups:
        pairwise = [" | ".join(members), *(f"~{a} | ~{b}" for a, b in combinations(members, 2))]
        lines += pairwise if clauses else [f"exactly(1, {', '.join(members)})"]
    return parse("\n".join(lines))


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
