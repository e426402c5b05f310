"""The built-in problems: a formula, a story, settings that show it well, and data."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from psdd_core.drawing.pictures import Picture, general_picture
from psdd_core.examples import generators, networks, pictures
from psdd_core.examples.generators import BLOCKS, DIGITS, RUNNERS, RowGenerator, street
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.formula import Formula
from psdd_core.logic.syntax.parser import parse
from psdd_core.networks.network import Network
from psdd_core.rows import Rows
from psdd_core.sampling.settings import Settings


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    text: str
    variables: tuple[str, ...]
    """The variables as they are typed, in order. `formula.variables` has the binary ones that encode them."""
    settings: Settings = field(default_factory=Settings)
    source: RowGenerator = generators.bayesian_network
    rows: int = 500
    """The default number of rows."""
    picture: Picture | None = None
    real: bool = False
    """Whether the rows are published data. Otherwise they were generated to obey the formula."""
    network: Network | None = None
    """The Bayesian network that drew its rows, which the gallery also offers as an exact PSDD."""
    listed: bool = True
    """Whether the gallery offers this example."""

    @property
    def name(self) -> str:
        return next(name for name, example in EXAMPLES.items() if example is self)

    @cached_property
    def formula(self) -> Formula:
        return parse(self.text, self.variables)

    def data(self, rows: int | None = None, seed: int = 0) -> Rows:
        """Shuffled rows. The seed may also change the distribution, so split one draw to get test rows."""
        return self.source(self.formula, self.rows if rows is None else rows, np.random.default_rng(seed))

    def data_over(self, formula: Formula) -> Rows | None:
        """The rows, over the variables of `formula`. None unless it has the same columns and values."""
        ours, theirs = _literals(self.formula), _literals(formula)
        if ours.keys() != theirs.keys():
            return None
        rows = self.data()
        result = np.empty_like(rows)
        for value, (x, truth) in theirs.items():
            if truth:
                result[:, x] = rows[:, ours[value][0]] == ours[value][1]
        return result


def _literals(formula: Formula) -> dict[tuple[str, object], tuple[int, bool]]:
    """For each column and value, the variable and the truth value that stand for it."""
    places = {name: x for x, name in enumerate(formula.variables)}
    return {
        (column.name, truth if column.kind == "binary" else value): (places[name], truth)
        for column in modelled(formula.variables, formula.columns)
        for value, (name, truth) in zip(column.values, column.literals, strict=True)
    }


def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


def _phi(number: int, width: int, text: str, story: str) -> Example:
    return Example(f"φ{number}: {width} variables", story, text, _numbered("X", width))


def _digits() -> str:
    terms = (" ∧ ".join(f"{'' if lit == '1' else '¬'}S{i}" for i, lit in enumerate(d, 1)) for d in DIGITS)
    return " ∨\n".join(f"({term})" for term in terms)


def _rankings() -> str:
    places = range(1, len(RUNNERS) + 1)
    runners = [f"exactly(1, {runner}1..{runner}{places[-1]})" for runner in RUNNERS]
    holders = [f"exactly(1, {', '.join(f'{runner}{place}' for runner in RUNNERS)})" for place in places]
    return "\n".join(runners + holders)


def _paths() -> str:
    """A walk leaves the start by one street, and leaves each junction that it enters by one street."""
    lines = [f"{street('E', 0, 0)} ⊕ {street('S', 0, 0)}"]
    for row, column in list(product(range(BLOCKS + 1), repeat=2))[1:-1]:
        sources = ("E", row, column - 1), ("S", row - 1, column)
        into = [street(way, *junction) for way, *junction in sources if min(junction) >= 0]
        out = [street(way, row, column) for way, at in (("E", column), ("S", row)) if at < BLOCKS]
        lines.append(f"{' ∨ '.join(into)} ↔ {' ∨ '.join(out)}")
        if len(out) == 2:
            lines.append(f"¬({' ∧ '.join(out)})")
    return "\n".join(lines)


_THREE_TERMS = "(X1 ∧ X3) ∨ (X4 ∧ ¬X2) ∨ (X5 ∧ ¬X10)"
_FOUR_TERMS = f"{_THREE_TERMS} ∨ (X12 ∧ ¬X13 ∧ X15 ∧ ¬X14)"

_SLIDES = "(B ∧ C ∧ ((A ∧ D ∧ ¬E) ∨ (¬A ∧ E))) ∨ (¬A ∧ ((¬C ∧ D ∧ ¬E) ∨ ¬B))"

EXAMPLES = {
    "rain": Example(
        "Rain and wet grass",
        "200 days, each with or without rain, a hose, wet grass and a coat.",
        "Rain → Wet  # rain always wets the grass",
        ("Rain", "Hose", "Wet", "Coat"),
        Settings(seed=6),
        generators.rainy_days,
        rows=200,
    ),
    "worked": Example(
        "The slides' example",
        "Small enough to follow by hand. One partition forgets a variable, drops primes and compresses.",
        f"{_SLIDES}  # from the slides",
        tuple("ABCDE"),
        Settings(ordering=("B", "C", "A"), seed=3),
        generators.worked_example,
    ),
    # Links that name no formula open this example, so its text, seed and rows must never change.
    "slides": Example(
        "The slides' formula",
        "The formula of the slides' example, with rows from a random Bayesian network.",
        _SLIDES,
        tuple("ABCDE"),
        Settings(ordering=("B", "C", "A")),
        listed=False,
    ),
    "enrolment": Example(
        "Course enrolment",
        "100 students choose among Logic (L), Knowledge representation (K), Probability (P) and AI (A).",
        "L ∨ P  # everyone takes Logic or Probability\n"
        "A → P  # AI needs Probability\n"
        "K → A ∨ L  # Knowledge representation needs AI or Logic",
        tuple("LKPA"),
        Settings(ordering=("K", "L"), marginalize=0.0, compress="none"),
        generators.students,
        rows=100,
        picture=pictures.TIMETABLE,
        real=True,
    ),
    "exactly": Example(
        "Exactly 3 of 8",
        "A pizza gets exactly three of the toppings T1 to T8.",
        "exactly(3, T1..T8)",
        _numbered("T", 8),
        Settings(ordering=_numbered("T", 4)),
        picture=pictures.PIZZA,
    ),
    "rankings": Example(
        "Rankings",
        "Runners A to D finish a race with no ties. B1 means that B came first.",
        _rankings(),
        tuple(name for runner in RUNNERS for name in _numbered(runner, len(RUNNERS))),
        Settings(ordering=_numbered("A", len(RUNNERS))),
        generators.races,
        picture=pictures.PODIUM,
    ),
    "paths": Example(
        "Paths on a grid",
        "A walk across town from north-west to south-east, by streets that run east (E) or south (S).",
        _paths(),
        _numbered("E", BLOCKS * (BLOCKS + 1)) + _numbered("S", BLOCKS * (BLOCKS + 1)),
        Settings(ordering=("E1", "S1", "E2", "S2")),
        generators.routes,
        picture=pictures.STREETS,
    ),
    "titanic": Example(
        "The Titanic",
        "The 2,201 people on board, as counted by Dawson (1995). No child was in the crew.",
        "class = crew → age = adult\n"
        "class: first, second, third, crew\nsex: female, male\nage: child, adult\nSurvived: no, yes",
        ("class", "sex", "age", "Survived"),
        Settings(
            ("class_first", "class_second", "class_third", "class_crew"), marginalize=0.0, compress="none"
        ),
        generators.titanic,
        rows=2_201,
        real=True,
    ),
    "australia": Example(
        "Colouring a map",
        "Each of Australia's states and its Northern Territory gets a colour that no neighbour has.",
        "WA, NT, SA, Q, NSW, V, T: red, green, blue\n"
        "SA ≠ WA ∧ SA ≠ NT ∧ SA ≠ Q ∧ SA ≠ NSW ∧ SA ≠ V\nWA ≠ NT ∧ NT ≠ Q ∧ Q ≠ NSW ∧ NSW ≠ V",
        ("WA", "NT", "SA", "Q", "NSW", "V", "T"),
        Settings(ordering=("SA_red", "SA_green", "SA_blue")),
        generators.colourings,
        picture=pictures.AUSTRALIA,
    ),
    "asia": Example(
        "Asia: a Bayesian network",
        "Patients at a chest clinic, after Lauritzen and Spiegelhalter (1988).",
        "Either ↔ Tuberculosis ∨ Cancer",
        tuple(variable.name for variable in networks.ASIA.variables),
        Settings(ordering=("Tuberculosis", "Cancer", "Either")),
        networks.asia_patients,
        rows=5_000,
        network=networks.ASIA,
    ),
    "phi1": _phi(1, 10, _THREE_TERMS, "The slides' first experiment. At least one of three pairs is true."),
    "phi2": _phi(2, 15, _FOUR_TERMS, "φ1 with a fourth term."),
    "phi3": _phi(3, 20, _FOUR_TERMS, "φ2 with five more free variables."),
    "phi4": _phi(4, 25, _FOUR_TERMS, "φ2 with ten more free variables."),
    "phi5": _phi(
        5,
        30,
        "(X2 ∨ X30) ∧ (¬X15 ∨ ¬X10) ∧ (¬X25 ∨ X5 ∨ X15 ∨ ¬X1) ∧ (X1 ∨ X15 ∨ ¬X30)",
        "Four clauses over 7 of the 30 variables.",
    ),
    "phi6": _phi(
        6,
        100,
        "(X10 ∨ X30) ∧ (¬X1 ∨ X5) ∧ (¬X10 ∨ X14 ∨ X23) ∧ (X2 ∨ ¬X27 ∨ X35) ∧ (X98 ∨ ¬X78 ∨ ¬X27 ∨ X8)",
        "Five clauses over 12 of the 100 variables. A budget limits the circuit's size.",
    ),
    "phi7": _phi(7, 100, "⊤", "Nothing is known, so every world is possible."),
    "phi8": Example(
        "φ8: seven-segment display",
        "The segments S1 to S7 must form a digit. O1 to O7 are what a faulty display shows.",
        _digits(),
        _numbered("S", 7) + _numbered("O", 7),
        Settings(ordering=_numbered("S", 3)),
        generators.faulty_digits,
        picture=pictures.DIGITS,
    ),
}


def own_picture(formula: Formula) -> Picture | None:
    """The picture of the example that has the formula's variables and shares a constraint with it."""
    for example in EXAMPLES.values():
        alike = example.picture and set(formula.variables) == set(example.formula.variables)
        if alike and set(formula.constraints) & set(example.formula.constraints):
            return example.picture
    return None


def picture_for(formula: Formula) -> Picture:
    return own_picture(formula) or general_picture(formula.variables, formula.columns)
