from itertools import product
from random import Random

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files.formula import formula_from_text, formula_text, read_formula
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.names import numbered, parse_names
from psdd_core.logic.printing.notation import text as written
from psdd_core.logic.truth import holds
from psdd_core.workspace.links.migration import migrated
from tests.command_line import saved
from tests.sampling.oracle import support_of_psdd, worlds
from tests.workspace.direct import Direct

CAR = "p cnf 3 2\n1 0\n2 -3 0\n"
NAMES = "c 1 Car\nc 2 Radio\nc 3 Satnav\n"
HIDING = "p cnf 4 2\n1 2 0\n-1 3 4 0\n"


def opened(text, name="f.cnf"):
    """As the app opens a file that Windows saved."""
    typed, variables = formula_text({name: text.replace("\n", "\r\n").encode("utf-8-sig")})
    return formula_from_text(typed, parse_names(variables))


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("p cnf 3 1\n1 -2\n\n3 0\n", 7),
        ("c a note\n  p  cnf 3 1 \n1 -2 3 0\n%\n0\n\n", 7),
        ("p cnf 3 1\n1 -2 3", 7),
        ("p cnf 3 1\n1 -2 3 0\n0\n", 7),
        ("p cnf 3 2\n1 0 2\nc between\n\t3 0", 3),
        ("p cnf 3 2\n1 0\n0\n", 0),
        ("p cnf 4 0\n", 16),
        ("p dnf 3 2\n1 2 0\n-1 3 0\n", 4),
        ("p dnf 3 0\n", 0),
        ("p cnf 3 2\nx1 2 3 0\n1 2 0\n", 3),
        ("p cnf 3 1\nx -1 2 0\n1 2 0\n", 2),
        ("c p show 1 2 0\n" + HIDING, 3),
        (HIDING + "c ind 1 0\nc ind 2 0\n", 3),
        ("c independent of nothing\n" + HIDING, 10),
    ],
)
def test_what_a_file_means(text, models):
    assert count_models(formula_from_text(text)) == count_models(opened(text)) == models


@pytest.mark.parametrize(
    ("comments", "names"),
    [
        (NAMES, "Car, Radio, Satnav"),
        ("c 3 Satnav\nc 1 Car\nc 2 Rear camera\n", "Car, Rear camera, Satnav"),
        ("c 3 variables\nc 2 clauses\n" + NAMES, "Car, Radio, Satnav"),
        ("c 1 Car\nc 2 wheels\nc 3$ aux\n", "Car, wheels, aux"),
        ("c 1 Car\n", "Car, X2, X3"),
        ("c 2 Radio\nc 3 Satnav\n", "X1, Radio, Satnav"),
        ("c 2 inputs\nc 1 output\nc 3 gates ( 3 ANDs )\n", "X1, X2, X3"),
        ("c 3 colouring\n", "X1, X2, X3"),
        ("c 1 Car\nc 2 Car\nc 3 Radio\n", "X1, X2, X3"),
    ],
)
def test_comments_name_variables_and_counts_do_not(comments, names):
    for formula in (formula_from_text(comments + CAR), opened(comments + CAR)):
        assert (", ".join(formula.variables), count_models(formula)) == (names, 3)


@pytest.mark.parametrize(
    ("text", "given", "names", "formula"),
    [
        (CAR, "Car,Radio,Satnav", "Car Radio Satnav", "Car ∧ (Radio ∨ ¬Satnav)"),
        (NAMES + CAR, "A,B,C,D", "A B C D", "A ∧ (B ∨ ¬C)"),
        (NAMES + CAR, "3", "X1 X2 X3", "X1 ∧ (X2 ∨ ¬X3)"),
        (CAR, "Car", "Car X2 X3", "Car ∧ (X2 ∨ ¬X3)"),
        (CAR, "5", "X1 X2 X3 X4 X5", "X1 ∧ (X2 ∨ ¬X3)"),
        (NAMES + CAR, "Satnav,Car", "Satnav Car Radio", "Car ∧ (Radio ∨ ¬Satnav)"),
        ("c ind 1 2 0\n" + HIDING, "A,B,C,D", "A B", "A ∨ B"),
    ],
)
def test_given_variables_name_those_of_the_file(text, given, names, formula):
    found = psdd.parse(text, given)
    assert found.variables == tuple(names.split())
    table = worlds(len(found.variables))
    assert np.array_equal(*(holds(f.expr, found.variables, table) for f in (found, psdd.parse(formula))))


def test_names_match_a_tables_columns(cli):
    rows = saved("Satnav,Car,Radio\n1,1,1\n0,1,0\n1,1,0\n")
    for words in [saved(NAMES + CAR, "a.cnf")], [saved(CAR, "b.cnf"), "--variables", "Car,Radio,Satnav"]:
        result = cli.run("sample", "--train", rows, "--formula-file", *words)
        assert (result["models"], result["broken_rows"]) == ("3", 1)


@pytest.mark.parametrize(("extra", "names"), [("", "X1 X2 X3"), ("F, X2", "F X2 X1 X3")])
def test_in_a_link_of_the_first_release_comments_name_nothing_and_variables_are_added(extra, names):
    fields = migrated("1", {"formula": f"c ind 1 0\n{NAMES}{CAR}", "variables": extra}, "explore", Direct())
    formula = formula_from_text(fields["formula"], parse_names(fields["variables"]))
    assert (formula.variables, written(formula.expr)) == (tuple(names.split()), "X1 ∧ (X2 ∨ ¬X3)")


def test_the_sdd_packages_dnf_is_known_by_its_name(tmp_path):
    (path := tmp_path / "pairs.dnf").write_text(text := "p cnf 3 2\n1 2 0\n-1 3 0\n")
    for formula in (read_formula(path), opened(text, "pairs.dnf")):
        assert written(formula.expr) == "(X1 ∧ X2) ∨ (¬X1 ∧ X3)"


def test_weights_are_ignored_aloud(caplog):
    text = "p cnf 3 2\nc p weight 1 0.3 0\nw 2 0.5\n1 0\n2 -3 0\n"
    assert count_models(formula_from_text(text)) == 3
    assert "weights are ignored" in caplog.text
    assert "weights are ignored" in formula_text({"f.cnf": text.encode()})[0]


@pytest.mark.parametrize("seed", range(12))
def test_projections_agree_with_brute_force(seed, backend):
    rng, n = Random(seed), 12
    clauses = [
        [rng.choice([x, -x]) for x in rng.sample(range(1, n + 1), 3)] for _ in range(rng.randint(8, 24))
    ]
    shown = sorted(rng.sample(range(n), rng.choice([3, 9, 10])))
    text = f"p cnf {n} {len(clauses)}\nc p show {' '.join(str(x + 1) for x in shown)} 0\n"
    text += "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
    models = {
        tuple(world[x] for x in shown)
        for world in product((0, 1), repeat=n)
        if all(any(world[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses)
    }
    formula, table = opened(text), worlds(len(shown))
    expected = [tuple(world) in models for world in table.tolist()]
    assert formula.variables == tuple(numbered(n)[x] for x in shown)
    assert support_of_psdd(psdd.sample(text, seed=seed)).tolist() == expected
    rows = np.array(rng.choices([0, 1, 1, 0, -1], k=50 * len(shown)), np.int8).reshape(50, -1)
    possible = [((table[expected] == row) | (row < 0)).all(axis=1).any() for row in rows]
    assert holds(formula.expr, formula.variables, rows).tolist() == possible


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p cnf 3 2\n1 2 0\n", "promises 2 clauses, but there are 1"),
        ("p cnf 3 2\n1 2\n2 3\n", "Each ends with 0"),
        ("p cnf 3 1\n\n1 4 0\n", "Line 3: 4 is no literal"),
        ("p cnf 3\n1 0\n", "Line 1"),
        ("c no header\n1 -2 0\n2 3 0\n", "Line 2: DIMACS starts with a line such as"),
        ("c ind 1 9 0\n" + CAR, "Line 1: 9 is no variable"),
        (" \n", "empty"),
    ],
)
def test_a_bad_file_names_the_cause(text, cause):
    with pytest.raises(PsddError, match=cause):
        opened(text)


def test_published_formulas(shared):
    counts = {"C17": 32, "majority": 32, "cm82a": 32, "cm151a": 4096, "parity": 65536}
    assert {name: count_models(read_formula(shared / "cnf" / f"{name}.cnf")) for name in counts} == counts
    assert read_formula(shared / "cnf" / "s510.cnf").variables == numbered(236)
