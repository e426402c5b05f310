import pytest

PAIRS = {
    "bdd-formula": "(A1 ∧ B1) ∨ (A2 ∧ B2)",
    "bdd-second": "A3 ∧ B3",
    "bdd-order": "A1, B1, A2, B2, A3, B3",
}


@pytest.mark.parametrize("operation", ["REDUCE", "RESTRICT", "FORGET"])
def test_an_order_for_two_formulas_is_kept_while_one_is_in_use(app_test, operation):
    app = app_test("bdds", **PAIRS, **{"bdd-operation": operation})
    assert not app.error
    assert app.text_input[-1].value == PAIRS["bdd-order"]
    assert "bdd-variable" not in app.query_params
