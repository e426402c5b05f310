import pytest

from psdd_core.examples.catalogue import EXAMPLES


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
