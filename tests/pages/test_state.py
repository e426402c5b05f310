"""Shared values, on a page that holds nothing else."""

import random

import pytest
from streamlit.testing.v1 import AppTest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_link
from psdd_core.sampling.settings import Override

OVERRIDE = '[[[],"compression","111",[0,1]]]'


def page():
    import streamlit as st

    from pages.widgets import state, text
    from pages.widgets.formula import formula_echo, formula_input, variables_box
    from psdd_core.examples.catalogue import EXAMPLES

    with state.in_address(), text.errors():
        if name := st.session_state.pop("choose", None):
            state.use_example(EXAMPLES[name])
        formula_input()
        st.session_state["formula"] = formula_echo()
        variables_box()
        state.seed.widget(st.number_input, "Seed", 0, 100)
        state.Kept("note", "").widget(st.text_input, "Note")
        st.session_state["settings"], st.session_state["example"] = state.settings(), state.example()


def visit(**link):
    app = AppTest.from_function(page, default_timeout=120)
    app.query_params.update(link)
    assert not app.run().exception
    return app


def address(app):
    return read_link({name: "".join(value) for name, value in app.query_params.items()})


def test_it_opens_on_the_slides_example_with_a_bare_address():
    app = visit()
    assert app.session_state["example"] is EXAMPLES["slides"]
    assert app.session_state["settings"] == EXAMPLES["slides"].settings
    assert "12 models" in app.markdown[-1].value
    assert not app.query_params


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_comes_back_from_its_link(name):
    app = visit()
    app.session_state["choose"] = name
    restored = visit(**app.run().query_params).session_state
    assert restored["example"] is EXAMPLES[name]
    assert (restored["formula"], restored["settings"]) == (EXAMPLES[name].formula, EXAMPLES[name].settings)


def test_a_change_clears_overrides_and_step_and_only_linked_values_reach_the_address():
    app = visit(overrides=OVERRIDE, step="4")
    assert app.session_state["settings"].overrides == (Override((), "compression", "111", (0, 1)),)
    app.text_input(key="input-note").set_value("private").run()
    assert address(app) == {"overrides": OVERRIDE, "step": "4"}
    app.number_input(key="input-seed").set_value(3).run()
    assert address(app) == {"seed": "3"}
    assert app.text_input(key="input-note").value == "private"


@pytest.mark.parametrize(
    ("link", "typed", "ordering", "variables"),
    [
        ({}, "A & B | C", ("B", "C", "A"), 3),
        ({}, "Rain | Sun", (), 2),
        ({"formula": "X1", "variables": "X1..X100"}, "X1 | X2", (), 100),
        ({"formula": "X1", "variables": "X1..X100"}, "Rain | Sun", (), 2),
        ({"formula": "X1", "variables": "F, G"}, "Rain | Sun", (), 4),
    ],
)
def test_a_new_formula_drops_only_an_examples_leftovers(link, typed, ordering, variables):
    app = visit(**link)
    restored = visit(**app.text_area[0].set_value(typed).run().query_params).session_state
    assert (restored["settings"].ordering, len(restored["formula"].variables)) == (ordering, variables)


def test_a_syntax_error_points_at_its_place_and_loses_nothing():
    app = visit()
    app.text_area[0].set_value("A & (B |").run()
    assert app.error[0].value.endswith("    A & (B |\n            ^")
    assert app.text_area[0].value == address(app)["formula"] == "A & (B |"


@pytest.mark.parametrize("bad", [{"p": "often"}, {"compress": "some"}, {"overrides": "[1]"}, {"seed": "1.5"}])
def test_a_bad_value_in_a_link_is_named_and_the_rest_is_kept(bad):
    app = visit(formula="A | B", **bad)
    assert f"{next(iter(bad))} was ignored" in app.toast[0].value
    assert address(app) == {"formula": "A | B", "ordering": ""}


def test_a_formula_too_long_for_a_link_is_kept_and_the_link_says_so():
    typed = f"A | B | C  # {random.Random(0).randbytes(10_000).hex()}"
    app = visit().text_area[0].set_value(typed).run()
    assert app.text_area[0].value == typed and not app.error
    assert "too long" in visit(**app.query_params).error[0].value


def test_a_link_of_another_format_is_refused():
    assert "format 2" in visit(v="2", formula="A").error[0].value
