from itertools import product

import pytest

from psdd_core import sample
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.tables.reading import table_from_bytes
from tests.workspace.direct import with_upload


@pytest.mark.parametrize("view", ["circuits", "p", "curve", "rows"])
def test_without_smoothing_impossible_rows_are_reported(app_test, view):
    link = {"formula": EXAMPLES["phi1"].text, "variables": "X1..X12", "ordering": "", "circuits": 10}
    app = app_test("likelihood", **link, p=0, pseudocount=0, **{"likelihood-view": view})
    assert "probability 0" in app.warning[0].value


@pytest.mark.parametrize("view", ["circuits", "p", "curve", "rows", "predict", "ensemble"])
@pytest.mark.parametrize("formula", ["A", "true"])
def test_one_variable_is_enough(app_test, view, formula):
    link = {"formula": formula, "variables": "A", "ordering": "", "circuits": 10, "members": 10}
    app = app_test("likelihood", **link, **{"likelihood-view": view})
    assert app.get("plotly_chart")
    assert not app.error


def test_a_bad_ordering_is_named(app_test):
    assert "Z" in app_test("likelihood", ordering="B, Z").error[0].value


NONE_LAWFUL, NONE_HELD_OUT = "A,B\n" + "0,0\n" * 5, "A,B\n1,0\n1,1\n0,0\n0,1\n1,0\n"


@pytest.mark.parametrize(
    ("page", "rows"),
    [
        ("explore", NONE_LAWFUL),
        ("query", NONE_LAWFUL),
        *product(["explore", "likelihood", "grow"], [NONE_HELD_OUT]),
    ],
)
def test_only_pages_that_score_need_rows_that_obey_the_formula(app_test, page, rows):
    app = app_test(page, formula="A | B", ordering="", circuits=10)
    visit = app.session_state["visit"]
    visit.workspace = with_upload(visit.workspace, table_from_bytes(rows.encode())).change(guided=False)
    assert not app.run().exception
    assert ["row breaks the formula" in error.value for error in app.error] == [True] * (
        page not in ("explore", "query")
    )


def test_a_learned_circuit_is_not_passed_off_as_new_to_another_split(app_test):
    app = app_test("likelihood", **{"likelihood-view": "ensemble", "members": 10})
    next(button for button in app.button if button.label == "Open in Query").click().run()
    visit = app.session_state["visit"]
    assert "learned again" not in app.run().caption[-2].value
    visit.workspace = visit.workspace.change(split_seed=1)
    assert "learned again" in app.run().caption[-2].value and not app.error


def test_with_an_opened_circuit_a_table_that_is_gone_can_be_done_without(app_test):
    app = app_test("likelihood", upload="true", circuits=10)
    visit = app.session_state["visit"]
    visit.workspace = visit.workspace.with_stored_model("mine.psdd", sample(EXAMPLES["slides"].text))
    next(button for button in app.run().button if button.label == "Go on without it").click().run()
    assert app.get("plotly_chart") and visit.workspace.selected == "stored"
