"""Formulas over values, against Python's own comparisons on every combination of values."""

import operator
from itertools import product
from random import Random

import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.logic.bdd.compilation import compile_formula, count_models
from psdd_core.logic.columns.binding import ColumnDemand, bind_formula, column_demands, typed_names
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import label, latex, ordering_text, text
from psdd_core.logic.syntax.parser import declare, parse, parse_ordering, parse_over
from tests.sampling.oracle import random_expr, truth

SKY = Column.of("sky", ["fog", "light rain", "snow", "sun"])
AGE = Column("age", "number", ("a", "b", "c", "d"), ("age_a", "age_b", "age_c", "age_d"),
             ((14.0, False), (30.5, False), (30.5, True)))  # fmt: skip
COLUMNS = (
    SKY,
    AGE,
    Column.of("then", ["snow", "sun"]),
    Column.of("A", ["1", "2", "5"], "number"),
    Column.of("B", ["-1", "1", "2", "3"], "number"),
    Column.binary("Wet", ("no", "yes")),
)
MEANINGS = [SKY.values, (3, 20, 30.5, 77), ("snow", "sun"), (1, 2, 5), (-1, 1, 2, 3), (0, 1)]
VARIABLES = tuple(name for column in COLUMNS for name in column.variables)
WORLDS = [dict(zip([c.name for c in COLUMNS], values, strict=True)) for values in product(*MEANINGS)]
ROWS = np.array([
    [(name, True) == c.literals[at] for c, at in zip(COLUMNS, places, strict=True) for name in c.variables]
    for places in product(*(range(len(column.values)) for column in COLUMNS))
])  # fmt: skip
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "≥": operator.ge, "=": operator.eq,
         "!=": operator.ne}  # fmt: skip
ATOMS = {
    'sky = "light rain"': lambda w: w["sky"] == "light rain",
    "SKY ≠ Sun": lambda w: w["sky"] != "sun",
    "sky in {light rain, snow}": lambda w: w["sky"] in ("light rain", "snow"),
    "sky not in {fog}": lambda w: w["sky"] != "fog",
    "sky_fog": lambda w: w["sky"] == "fog",
    "then_snow": lambda w: w["then"] == "snow",
    "sky = then": lambda w: w["sky"] == w["then"],
    "then != sky": lambda w: w["sky"] != w["then"],
    "age < 14": lambda w: w["age"] < 14,
    "14 <= age <= 30.5": lambda w: 14 <= w["age"] <= 30.5,
    "age > 30.5": lambda w: w["age"] > 30.5,
    "age != 30.5": lambda w: w["age"] != 30.5,
    "B in {1..2, 9}": lambda w: w["B"] in (1, 2),
    "B>-1": lambda w: w["B"] > -1,
    "A = 2.0": lambda w: w["A"] == 2,
    "A = 4": lambda w: False,
    "Wet = yes": lambda w: w["Wet"],
    "wet = 0": lambda w: not w["Wet"],
    "Wet < B": lambda w: w["Wet"] < w["B"],
    "different(A, B, Wet)": lambda w: len({w["A"], w["B"], w["Wet"]}) == 3,
}
for sign, holds in SIGNS.items():
    ATOMS[f"A {sign} B"] = lambda w, holds=holds: holds(w["A"], w["B"])
    ATOMS[f"2 {sign} A"] = lambda w, holds=holds: holds(2, w["A"])
TRUTHS = np.array([[bool(meaning(world)) for meaning in ATOMS.values()] for world in WORLDS])


def meaning(expr):
    return truth(expr, VARIABLES, ROWS).tolist()


def over(typed):
    return parse_over(typed, VARIABLES, COLUMNS)


def random_cases(count):
    rng, slots = Random(0), [f"slot{i:02}" for i in range(len(ATOMS))]
    for _ in range(count):
        shape = random_expr(rng, slots, 2)
        typed = text(shape)
        for slot, atom in zip(slots, ATOMS, strict=True):
            typed = typed.replace(slot, atom)
        yield typed, truth(shape, slots, TRUTHS).tolist()


def test_formulas_and_events_mean_what_they_say_and_print_so():
    for typed, expected in [*zip(ATOMS, TRUTHS.T.tolist(), strict=True), *random_cases(120)]:
        bound = bind_formula(parse(typed), COLUMNS)
        assert meaning(bound.expr) == meaning(over(typed)) == expected, typed
        assert count_models(bound) == sum(expected), typed
        written = text(bound.expr, COLUMNS)
        assert "_" not in written
        assert meaning(over(written)) == expected, written
        if "operatorname" not in (typeset := latex(bound.expr, COLUMNS)):
            assert meaning(over(typeset)) == expected, typeset
        assert meaning(bind_formula(bound, COLUMNS).expr) == expected


def test_what_is_left_of_a_formula_is_described_in_values():
    rng, described = Random(1), 0
    for typed, _ in random_cases(40):
        formula = bind_formula(parse(typed), COLUMNS)
        bdds, f = compile_formula(formula)
        describer = Describer(bdds, formula.expr, COLUMNS)
        fixed = ROWS[rng.randrange(len(ROWS))]
        rows = ROWS.copy()
        for name in rng.sample(VARIABLES, 10):
            rows[:, VARIABLES.index(name)] = value = fixed[VARIABLES.index(name)]
            f = bdds.cofactors(f, formula.variables.index(name))[int(value)]
            if (expr := describer.describe(f)) is not None:
                described += 1
                assert meaning(over(text(expr, COLUMNS))) == truth(formula.expr, VARIABLES, rows).tolist()
    assert described > 350


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ('"sky_light rain" & ~sky_sun & ~sky_fog & Wet', 'sky = "light rain" ∧ Wet'),
        ("~sky_sun & ~Wet & ~sky_fog", 'sky in {"light rain", snow} ∧ ¬Wet'),
        ("~sky_sun", "sky ≠ sun"),
        ("sky_sun & sky_fog", "sky = sun ∧ sky = fog"),
        ("~then_sun", "then = snow"),
        ("age_a -> ~B_3", "age < 14 → B ≤ 2"),
        ("age_b | age_c", "14 ≤ age ≤ 30.5"),
        ("~age_b", "age < 14 ∨ age ≥ 30.5"),
        ("~age_c", "age ≠ 30.5"),
        ("A < B; sky != then", "A < B ∧ sky ≠ then"),
        ("different(A, B)", "A ≠ B"),
    ],
)
def test_printing(typed, written):
    assert text(over(typed), COLUMNS) == written


def test_labels_and_worlds():
    assert [label(name, COLUMNS) for name in ("age_d", "then_sun", "Wet")] == [
        "age > 30.5",
        "then = sun",
        "Wet",
    ]
    world = conjunction(map(literal, VARIABLES, ROWS[0].tolist()))
    assert text(world, COLUMNS) == "sky = fog ∧ age < 14 ∧ then = snow ∧ A = 1 ∧ B = -1 ∧ ¬Wet"


def test_the_rest_of_a_branch_leaves_out_what_its_prime_says():
    formula = parse("sky: rain, snow, sun\nsky = sun -> Hot")
    bdds, f = compile_formula(formula)
    describer = Describer(bdds, formula.expr, formula.columns)
    rests = [
        describer.describe_under(bdds.cofactors(f, 0)[rain], bdds.literal(0, rain)) for rain in (True, False)
    ]
    assert [text(rest, formula.columns) for rest in rests] == ["⊤", "sky = sun → Hot"]


def test_a_sub_keeps_the_users_comparisons():
    formula = parse("A, B, C, D: 1..5\ndifferent(A, B, C, D)\nC < D")
    assert text(formula.expr, formula.columns) == "different(A, B, C, D) ∧ C < D"
    bdds, f = compile_formula(formula)
    for x in range(5):
        f = bdds.cofactors(f, x)[x == 0]
    left = Describer(bdds, formula.expr, formula.columns).describe(f)
    said = text(left, formula.columns).split(" ∧ ")
    assert sorted(said) == ["2 ≤ C ≤ 4", "B > 1", "C < D", "D ≥ 3", "different(B, C, D)"]


@pytest.mark.parametrize(
    ("typed", "models"),
    [
        ("sky: rain, sun, snow", 3),
        ("Sky: {rain, sun, snow}  # today\nsky = rain -> Wet", 5),
        ("sex: f m; sex_f -> Tall", 3),
        ("X1..X5: 1..5\ndifferent(X1..X5)", 120),
        ("A, B, C: 1, ..., 4\nA < B < C", 4),
        ("A, B: 1..40\nA != B", 1560),
        ("A: B, C, D\nB: C, D, E\nA = B", 3),
        ('state: OR, IN, "New York", State-gov\nstate != OR & state != State-gov', 2),
        ("Wet = yes | Cold = 0", 3),
        ("Wet: no, yes\nWet", 1),
        ("A = B; A | B", 1),
        ("in & different\n(in | out)", 2),
        ("phi = A | B", 3),
        ("t: -2..2\nt <-1", 1),
    ],
)
def test_declared_values(typed, models):
    assert count_models(bind_formula(parse(typed))) == models


def test_declaring_more_variables_keeps_the_values():
    formula = parse("sky: rain, sun, snow\nsky != sun")
    assert parse("sky: rain, sun, snow\nsky != sun", formula.variables) == formula
    for known in formula, bind_formula(formula, formula.columns):
        more = declare(known, ["Z", "sky"])
        assert (more.variables, more.columns) == (("Z", *formula.variables), formula.columns)


def test_what_a_formula_needs_of_a_table():
    formula = parse("size: S, M, L\nAge < 14 -> kids = 0\ntoro < maguro; Wet")
    assert typed_names(formula) == ("size", "Age", "kids", "maguro", "toro", "Wet")
    assert column_demands(formula, ["age", "kids", "toro", "maguro", "id", "size", "wet"]) == {
        "age": ColumnDemand(cuts=((14, False),)),
        "kids": ColumnDemand(cuts=((0, False), (0, True))),
        "toro": ColumnDemand(exact=True),
        "maguro": ColumnDemand(exact=True),
        "size": ColumnDemand(values=("S", "M", "L")),
        "wet": ColumnDemand(),
    }


def test_a_table_decides_whether_1_is_true_or_a_value():
    assert parse("A = 1").expr == literal("A")
    assert bind_formula(parse("A = 1"), COLUMNS).constraints[0] == literal("A_1")


def test_a_number_in_a_query_means_its_bin():
    assert [over(f"age = {age}").name for age in (13.9, 14, 30.5, 31)] == ["age_a", "age_b", "age_c", "age_d"]


def test_letter_case_is_ambiguous_only_between_two_names():
    assert parse_over("rain | wet & Wet", ["Rain", "WET"]).names() == ("Rain", "WET")
    assert parse_over("Rain", ["Rain", "RAIN"]) == literal("Rain")
    assert parse("a & ~A", ["A"]).expr == Expr("and", (literal("a"), literal("A", False)))
    with pytest.raises(PsddError, match="rain may mean Rain or RAIN"):
        parse_over("rain", ["Rain", "RAIN"])


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("age < 18", r"It can answer for age < 14 and age < 30\.5.*age < 18 -> true"),
        ("age <= 14", "It can answer for age < 14"),
        ("age < B", "needs exact values, but age is in bins"),
        ("sky = hail", "sky has no value hail. Its values are fog, light rain"),
        ("sky < sun", "sky has no order"),
        ("sky = A", "no value in common"),
        ("sky", "sky is not true or false.*sky = fog"),
        ("Wet = 2", "Wet has no value 2"),
        ("skye = sun", "no variable skye. The nearest is sky"),
        ("A != B != Wet", "different"),
        ("sky = ", "value is missing"),
        ("sky in {sun", "never closed"),
        ("different(A, A)", "more than once"),
        ("different(A, B | Wet)", "two or more variables"),
        ("hue: red, blue", "cannot be declared here"),
    ],
)
def test_a_wrong_event_is_explained(typed, cause):
    with pytest.raises(PsddError, match=cause):
        over(typed)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("sky = rain -> Wet", "sky = rain needs the values of sky. Give a table"),
        ("age < 14", r"age: 1\.\.10"),
        ("A = B", "write <->"),
        ("A: 1..3\nA < B", "values of B"),
        ("Rule1: A -> B", "is no value"),
        ("A: 1", "at least two"),
        ("A: 1, 2, 1.0", "more than once"),
        ("A: 1, 2\nA: 3, 4", "names A more than once"),
        ("A: 4..1", "counts up"),
        ("X1..X9999: 1..9999", "limit"),
        ("A |\nB: 1, 2", "not finished"),
        ("A -> psi = 3", "double quotes"),
    ],
)
def test_a_wrong_formula_is_explained(typed, cause):
    with pytest.raises(PsddError, match=cause):
        bind_formula(parse(typed))


def test_a_prime_ordering_may_name_a_column():
    formula = bind_formula(parse(""), COLUMNS)
    assert parse_ordering("wet, Sky", formula) == ("Wet", *SKY.variables)
    assert parse_ordering(["A_5", "A", "then"], formula) == ("A_5", "A_1", "A_2", "then_sun")
    rng = Random(2)
    for ordering in VARIABLES, *(tuple(rng.sample(VARIABLES, 6)) for _ in range(20)):
        assert parse_ordering(ordering_text(ordering, COLUMNS), formula) == ordering
    for typed, cause in [
        ("Wet, Wet", "names Wet more"),
        ("A < B", "commas"),
        ("C", "variables are sky, age"),
    ]:
        with pytest.raises(PsddError, match=f"The prime ordering .*{cause}"):
            parse_ordering(typed, formula)
