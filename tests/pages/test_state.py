"""The workspace in the header's controls and in the address."""

import random

import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_link

OVERRIDE = '[[[],"compression","111",[0,1]]]'


def address(app):
    return read_link({name: "".join(value) for name, value in app.query_params.items()})[1]


def box(app, label):
    return next(each for each in [*app.text_area, *app.text_input, *app.number_input] if each.label == label)


def test_it_opens_on_the_slides_example_with_nothing_in_the_address(app_test):
    app = app_test()
    assert app.session_state["visit"].workspace.example is EXAMPLES["slides"]
    assert any("12 of 32 worlds" in each.value for each in app.markdown)
    assert not address(app)


@pytest.mark.parametrize(
    ("label", "away", "back"), [("Seed", 3, 0), ("Formula", "A &", EXAMPLES["slides"].text)]
)
def test_overrides_and_the_step_leave_the_address_with_their_circuit_and_return(app_test, label, away, back):
    app = app_test(overrides=OVERRIDE, step=4)
    assert not {"overrides", "step"} & set(address(box(app, label).set_value(away).run()))
    assert address(box(app, label).set_value(back).run()) == {"overrides": OVERRIDE, "step": "4"}


def test_a_syntax_error_points_at_its_place_and_loses_nothing(app_test):
    app = box(app_test(), "Formula").set_value("A & (B |").run()
    assert app.error[0].value.endswith("    A & (B |\n            ^")
    assert address(app) == {"formula": "A & (B |", "ordering": "B, C, A"}
    assert box(app, "Formula").value == "A & (B |"


@pytest.mark.parametrize(
    "bad",
    [{"p": "often"}, {"p": 7}, {"compress": "some"}, {"overrides": "[1]"}, {"seed": "1.5"}, {"view": "x"}],
)
def test_a_bad_value_in_a_link_is_named_and_the_rest_is_kept(app_test, bad):
    app = app_test(formula="A | B", **bad)
    assert f"{next(iter(bad))} was ignored" in app.toast[0].value
    assert address(app) == {"formula": "A | B"}


def test_a_formula_too_long_for_a_link_is_kept_and_the_link_says_so(app_test):
    typed = f"A | B | C  # {random.Random(0).randbytes(10_000).hex()}"
    app = box(app_test(), "Formula").set_value(typed).run()
    assert box(app, "Formula").value == typed and "too-long" in app.query_params
    assert "too long" in app_test(**{"too-long": 1}).error[0].value


def test_a_link_of_another_format_is_refused(app_test):
    assert "format 4" in app_test(v=4, formula="A").error[0].value


@pytest.mark.parametrize(
    ("link", "way_on"),
    [({"upload": "true"}, "Go on without it"), ({"in-hand": "held"}, "Take the sampled circuit")],
)
def test_what_a_reload_lost_is_asked_for_and_nothing_stands_in(app_test, link, way_on):
    app = app_test("query", ask="probability", **link)
    assert "is gone" in app.warning[0].value and not app.subheader
    assert next(each for each in app.button if each.label == way_on).click().run().subheader


def test_edits_that_do_not_fit_are_named_and_can_be_undone(app_test):
    app = app_test("query", ask="probability", edits="[[0,99999,0.5]]")
    assert "edited weights do not fit" in app.error[0].value
    app.session_state["circuit-panel-None"] = True
    assert next(each for each in app.run().button if each.label == "Undo my edits").click().run().subheader
