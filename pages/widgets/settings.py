"""The sampler's settings: a few in sight, and the rest folded away."""

from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from pages.widgets import state
from pages.widgets.state import Field
from pages.widgets.text import term
from psdd_core.errors import PsddError
from psdd_core.sampling.settings import MAX_ELEMENTS, Compression, Settings
from psdd_core.vtrees.typed import SHAPES
from psdd_core.workspace.editing import ordering_in_force

_ORDERING = (
    "Name **some** variables, such as `B, C, A`, and the root's primes branch on them in that order. "
    "Name **all**, and every node follows that order. Leave it **empty**, and chance decides."
)
_OWN = "your own"
_probability = partial(st.number_input, min_value=0.0, max_value=1.0, step=0.1, format="%g")
_optional = partial(st.number_input, min_value=1, max_value=MAX_ELEMENTS, value=None)


def sampler_controls() -> None:
    help = f"{term('prime ordering')}\n\n{_ORDERING}"
    ordering = state.Kept("ordering", _ordering_in_force())
    ordering.widget(
        st.text_input, "Prime ordering", placeholder="random", help=help, width=150, commit=_order
    )
    Field("marginalize").widget(_probability, "Marginalize p", help=term("marginalization"), width=130)
    Field("seed").widget(st.number_input, "Seed", 0, help=term("seed"), width=70)
    st.button("Sample again", icon=":material/casino:", on_click=_next_seed, key="sample-again")
    if state.workspace().uses_upload:
        _guided_toggle()
    _folded_controls()


def _guided_toggle() -> None:
    help = (
        "**On:** the rows make the sampler's choices, so the circuit is learned from them. "
        "**Off:** coin tosses make the choices, as in the slides, and the rows set only the weights."
    )
    Field("guided").widget(st.toggle, "Guided by data", help=help)


def _folded_controls() -> None:
    with st.popover("More"):
        if not state.workspace().uses_upload:
            _guided_toggle()
        left, right = st.columns(2)
        with left:
            _vtree_controls()
            Field("compress").widget(
                st.selectbox, "Compression", get_args(Compression), help=term("compression")
            )
        with right:
            help = "Variables that the formula need not mention. Each one left free doubles the models."
            Field("variables").widget(
                st.text_input, "Extra variables", placeholder="F, G or X1..X20", help=help
            )
            Field("max_elements").widget(
                _optional, "Budget (elements)", placeholder="automatic", help=term("budget")
            )
            Field("relax").widget(
                _optional, "Relax after (primes)", placeholder="never", help=term("relaxation")
            )
            Field("merge").widget(_probability, "Merge probability", help=term("merge"))


def _vtree_controls() -> None:
    vtree = state.workspace().vtree
    shape, own = (vtree, "") if vtree in SHAPES else (_OWN, vtree)
    choose = Field("vtree").set
    shapes = list(dict.fromkeys([*SHAPES, shape]))
    state.Kept("vtree-shape", shape).widget(st.selectbox, "Vtree", shapes, help=term("vtree"), commit=choose)
    state.Kept("own-vtree", own).widget(
        st.text_input,
        "Your own vtree",
        placeholder="((B, C), (A, D))",
        help="Brackets over all the variables. Or open a .vtree under Examples.",
        commit=lambda typed: choose(typed.strip() or Settings.vtree),
    )


def _ordering_in_force() -> str:
    resolved, workspace = state.resolved(), state.workspace()
    shown = state.Kept("ordering-shown", workspace.ordering, lambda: state.workspace().ordering)
    # While the formula has a typo, the box stays as it is.
    with suppress(PsddError):
        reordered = any(each.choice == "ordering" for each in workspace.overrides)
        overrides = resolved.explored.settings.overrides if reordered else ()
        shown.value = ordering_in_force(workspace.ordering, overrides, resolved.formula)
    return shown.value


def _order(typed: str) -> None:
    state.change(ordering=typed)
    if _ordering_in_force() != typed:
        state.change(overrides=())


def _next_seed() -> None:
    state.change(seed=state.workspace().seed + 1)
