"""Exercises on a user's own formula and table, checked by truth tables and by counting the table's rows."""

import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.syntax.parser import parse, parse_over
from psdd_core.logic.truth import holds
from psdd_core.rows import MISSING, Cases
from psdd_core.teaching.exercises import KINDS, exercise, mark
from psdd_core.teaching.problems import Material
from psdd_core.teaching.sheet import make_sheet
from tests.drawing.test_print import poppler
from tests.sampling.oracle import truth, worlds


def material(name):
    return Material(EXAMPLES[name].formula, Cases(EXAMPLES[name].data()))


def rows_over(posed, own):
    """The user's rows over the question's variables, by the meanings that the question gives its letters."""
    meanings = dict(re.findall(r"(\w) means “(.+?)”", " ".join(posed.question.given)))
    formula = own.formula
    events = [
        parse_over(meanings.get(x, x), formula.variables, formula.columns) for x in posed.formula.variables
    ]
    return np.column_stack([holds(event, formula.variables, own.cases.rows) for event in events])


def test_a_small_formula_is_asked_about_as_it_was_written():
    own = Material(parse("(Rain -> Wet) & (Hose -> Wet) & (Coat -> Rain)"))
    names, every = own.formula.variables, worlds(4)
    for seed in range(5):
        question = exercise("sub", seed, own).question
        assert question.given[0] == "φ = (Rain → Wet) ∧ (Hose → Wet) ∧ (Coat → Rain)"
        prime = truth(parse(question.asked.split("prime ")[1][:-1]).expr, names, every)
        answer = truth(parse(question.answer).expr, names, every)
        assert np.array_equal(truth(own.formula.expr, names, every) & prime, answer & prime)
        assert mark("sub", seed, question.answer, own) == "" != mark("sub", seed, "false", own)


@pytest.mark.parametrize("name", ["titanic", "australia", "paths", "phi6"])
def test_every_row_obeys_a_part_of_the_formula_unless_values_were_fixed(name):
    own = material(name)
    for seed in range(6):
        posed = exercise("sub", seed, own)
        assert len(posed.formula.variables) <= 5
        if "fixed values" not in posed.question.given[0]:
            assert truth(posed.formula.expr, posed.formula.variables, rows_over(posed, own)).all()
        assert mark("sub", seed, posed.question.solution, own) == ""


@pytest.mark.parametrize("name", ["enrolment", "titanic", "rankings", "phi7"])
@pytest.mark.parametrize("seed", range(3))
def test_a_weight_is_the_share_of_the_tables_own_rows(name, seed):
    posed = exercise("weight", seed, own := material(name))
    question, names, rows = posed.question, posed.formula.variables, rows_over(posed, own)
    for *world, count in question.table.rows:
        assert (rows == np.array(world, int)).all(axis=1).sum() == int(count.replace(",", ""))
    context = re.match(r"The rows with (.+) reach|All", question.reason)[1] or "true"
    prime = re.search(r"prime (.+?)\. What", question.asked)[1]
    reaching, taken = (
        truth(parse(text).expr, names, rows).sum() for text in (context, f"({context}) & ({prime})")
    )
    smoothing = re.search(r"\+ 1\) / \(\S+ \+ (\d)\)", question.reason)
    assert bool(smoothing) == ("pseudocount" in question.given[-1])
    right = (taken + 1) / (reaching + int(smoothing[1])) if smoothing else taken / reaching
    assert abs(float(question.solution) - right) < 0.00501
    assert mark("weight", seed, f"{right:.3f}", own) == "" != mark("weight", seed, f"{right + 0.02}", own)


def test_counts_weigh_the_rows_and_rows_with_gaps_are_left_out():
    rows = np.array([[1, 1], [0, 1], [0, 0], [MISSING, 1]], np.int8)
    own = Material(parse("A -> B"), Cases(rows, np.array([30.0, 12, 8, 100])))
    assert [row[-1] for row in exercise("weight", 1, own).question.table.rows] == ["30", "12", "8"]


@pytest.mark.parametrize("own", [None, material("enrolment")], ids=["random", "own"])
def test_no_question_comes_twice_even_with_its_rows_shuffled(own):
    questions = make_sheet(["partition", "compression"], 10, 3, own).questions
    tables = [frozenset(row[1:] for row in question.table.rows) for question in questions]
    assert len(set(tables)) == len(tables) >= (12 if own else 20)


def test_a_formula_that_gives_too_few_questions_is_said_to():
    sheet = make_sheet(["sub", "compression"], 5, 1, own := Material(parse("Rain -> Wet")))
    assert len(sheet.questions) == 2
    assert "only 2 questions" in sheet.shortfalls[0] and "“What compresses?” needs" in sheet.shortfalls[1]
    with pytest.raises(PsddError, match="needs"):
        exercise("compression", 1, own)


def test_the_pdfs_hold_every_question_and_a_users_names_stay_text(tmp_path):
    name = "#read(x) *$<b>"
    sheet = make_sheet(list(KINDS), 1, 918273, Material(parse(f'("{name}" -> B) & (C -> B | D) & (D | B)')))
    ZipFile(BytesIO(sheet.archive())).extractall(tmp_path)
    handout, key = (
        " ".join(poppler("pdftotext", tmp_path / f"psdd-{part}.pdf", "-").split())
        for part in ("sheet", "key")
    )
    assert name in handout and handout.count("A means") == len(sheet.questions) >= 5
    assert ("918273" in handout, "So the weight is" in handout) == (False, False)
    assert ("918273" in key, "So the weight is" in key) == (True, True)
    assert "<b>”" not in (tmp_path / "psdd-sheet.html").read_text(encoding="utf-8")


def test_homework_offers_no_download_while_its_number_is_invalid(app_test):
    def is_offered():
        return not next(button for button in app.button if button.label.startswith("Download")).disabled

    app = app_test("learn", learn="homework")
    assert is_offered()
    for typed in "", "-3", "2.5":
        app.text_input[0].set_value(typed).run()
        assert not is_offered() and "whole number" in app.error[0].value
    app.text_input[0].set_value("42").run()
    assert is_offered() and not app.error
