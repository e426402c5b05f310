"""The sampler's settings: a few in sight, and the rest folded away."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state
from pages.widgets.state import Field
from pages.widgets.text import literal, term
from psdd_core.errors import PsddError
from psdd_core.sampling.settings import SETTINGS, Settings
from psdd_core.vtrees.typed import SHAPES
from psdd_core.workspace.editing import ordering_in_force

_ORDERING = (
    "Name **some** variables, such as `B, C, A`, and the root's primes branch on them in that order. "
    "Name **all**, and every node follows that order. Leave it **empty**, and chance decides."
)
_OWN = "your own"
_LARGEST = 2**53 - 1
"""The largest whole number that a browser holds exactly."""


def sampler_controls() -> None:
    help = f"{term('prime ordering')}\n\n{_ORDERING}"
    ordering = state.Kept("ordering", _ordering_in_force())
    ordering.widget(
        st.text_input, "Prime ordering", placeholder="random", help=help, width=150, commit=_order
    )
    setting_widget("marginalize", width=130)
    setting_widget("seed", width=70)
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


def setting_widget(name: str, **options: Any) -> None:
    """The widget that suits the setting's declaration in `sampling/settings.py`."""
    setting = SETTINGS[name]
    make: Callable[..., Any] = st.text_input
    if setting.kind is bool:
        make = st.toggle
    elif setting.choices:
        make = partial(st.selectbox, options=setting.choices)
    elif setting.kind in (int, float):
        least, most = setting.between or (-_LARGEST, _LARGEST)
        make = partial(
            st.number_input, min_value=setting.kind(least), max_value=setting.kind(min(most, _LARGEST))
        )
        if setting.kind is float:
            options |= {"step": 0.1, "format": "%g"}
        if setting.default is None:
            options |= {"value": None, "placeholder": setting.unset}
    Field(name).widget(make, setting.label, help=literal(setting.help), **options)


def _folded_controls() -> None:
    """Every setting that has no place of its own in the header."""
    with st.popover("More"):
        left, right = st.columns(2)
        with left:
            _vtree_controls()
            help = "Variables that the formula need not mention. Each one left free doubles the models."
            Field("variables").widget(
                st.text_input, "Extra variables", placeholder="F, G or X1..X20", help=help
            )
            if not state.workspace().uses_upload:
                _guided_toggle()
        for name, setting in SETTINGS.items():
            if name not in ("marginalize", "seed", "vtree"):
                with left if setting.kind is bool else right:
                    setting_widget(name)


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
        overrides = resolved.run_inputs.settings.overrides if reordered else ()
        shown.value = ordering_in_force(workspace.ordering, overrides, resolved.formula)
    return shown.value


def _order(typed: str) -> None:
    state.change(ordering=typed)
    if _ordering_in_force() != typed:
        state.change(overrides=())


def _next_seed() -> None:
    state.change(seed=state.workspace().seed + 1)
