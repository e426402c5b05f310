"""The gallery of examples, which also opens a formula from a file."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.cards import Button, Card, card_grid
from pages.widgets.files import upload
from psdd_core.examples.catalogue import EXAMPLES, Example
from psdd_core.examples.covers import cover
from psdd_core.files.formula import formula_text
from psdd_core.files.vtree import typed_vtree
from psdd_core.networks.conversion import to_circuit
from psdd_core.workspace.editing import without_unfit_upload
from psdd_core.workspace.resolved import Resolved

_GROUPED = [f"phi{number}" for number in range(1, 8)]


def examples_button() -> None:
    if st.button("Examples", icon=":material/grid_view:", key="examples"):
        _gallery()


@st.dialog("Examples", width="large")
def _gallery() -> None:
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="gallery-files")
    messages = st.container()
    help = (
        "A file may hold a typed formula, or DIMACS CNF or DNF, or be an .sdd with its .vtree. Its text goes "
        "into the formula box, and so into the page's link. A .vtree on its own becomes the present vtree."
    )
    row.markdown("Choose an example, or open a formula from a file.", width="content", help=help)
    with row.container(key="data-formula-upload", width="content"):
        options = {"accept_multiple_files": True, "label_visibility": "collapsed", "width": 96}
        upload("Open a formula", "formula-upload", _open_files, messages, **options)
    with text.errors():
        cards = [_card(name) for name, each in EXAMPLES.items() if each.listed and name not in _GROUPED]
        if card_grid([*cards, _group_card()], "examples", "gallery"):
            st.rerun()


def _card(name: str) -> Card:
    example, buttons = EXAMPLES[name], []
    if example.network:
        hint = "Query and Finished circuit then show the network itself, converted to a PSDD."
        buttons.append(Button("Open the network as a PSDD", partial(_open_network, example), hint))
    return Card(
        example.title,
        work.run(cover, name),
        partial(_open, example),
        description=example.story,
        buttons=buttons,
        marked=example is state.workspace().example,
    )


def _group_card() -> Card:
    examples = [EXAMPLES[name] for name in _GROUPED]
    buttons = [
        Button(f"φ{number}", partial(_open, example), f"{example.title}. {example.story}")
        for number, example in enumerate(examples, 1)
    ]
    return Card(
        "The slides' experiments",
        work.run(cover, _GROUPED[0]),
        description="Seven abstract formulas, over 10 to 100 variables.",
        buttons=buttons,
        marked=any(example is state.workspace().example for example in examples),
    )


def _open(example: Example) -> None:
    state.use(without_unfit_upload(state.workspace().with_example(example).change(beside=None), work))


def _open_network(example: Example) -> None:
    _open(example)
    circuit = work.run(to_circuit, example.network)
    state.use(state.workspace().with_stored_model(example.title, circuit, private=False))


def _open_files(files: Mapping[str, bytes]) -> None:
    (name, content), *others = files.items()
    if name.lower().endswith(".vtree") and not others:
        variables = Resolved(state.workspace(), work).formula.variables
        state.change(vtree=work.run(typed_vtree, content, name, variables), ordering="")
    else:
        state.use(state.workspace().with_formula(*work.run(formula_text, dict(files))))
