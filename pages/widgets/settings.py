"""The sampler's settings: a few in sight, and the rest folded away."""

from typing import get_args

import streamlit as st

from pages.widgets import state, text
from pages.widgets.formula import variables_box
from psdd_core.sampling.settings import MAX_ELEMENTS, SHAPES, Compression

_ORDERING = """\
{}

Name **some** variables, such as `B, C, A`, and the root's primes branch on them in that order. \
Name **all**, and every node follows that order. Leave it **empty**, and chance decides."""


def first_controls() -> None:
    help = _ORDERING.format(text.term("prime ordering"))
    state.ordering.widget(st.text_input, "Prime ordering", placeholder="random", help=help, width=150)
    help = text.term("marginalization")
    state.marginalize.widget(
        st.number_input, "Marginalize p", 0.0, 1.0, step=0.1, format="%g", help=help, width=130
    )
    state.seed.widget(st.number_input, "Seed", 0, help=text.term("seed"), width=70)
    st.button("Sample again", icon=":material/casino:", on_click=_next_seed)


def folded_controls() -> None:
    with st.popover("More"):
        state.guided.widget(st.toggle, "Guided by data", help=text.term("guided sampling"))
        left, right = st.columns(2)
        with left:
            shapes = list(dict.fromkeys([*SHAPES, state.vtree.value]))
            help = f"{text.term('vtree')} Pick a shape, or type one such as `((B, C), (A, D))`."
            state.vtree.widget(st.selectbox, "Vtree", shapes, accept_new_options=True, help=help)
            state.compress.widget(
                st.selectbox, "Compression", get_args(Compression), help=text.term("compression")
            )
            state.merge.widget(
                st.number_input, "Merge probability", 0.0, 1.0, step=0.1, format="%g", help=text.term("merge")
            )
        with right:
            variables_box()
            optional = {"value": None, "min_value": 1, "max_value": MAX_ELEMENTS}
            help = text.term("budget")
            state.max_elements.widget(
                st.number_input, "Budget (elements)", placeholder="automatic", help=help, **optional
            )
            help = text.term("relaxation")
            state.relax.widget(
                st.number_input, "Relax after (primes)", placeholder="never: exact", help=help, **optional
            )


def _next_seed() -> None:
    state.seed.value += 1
