"""The sampler's settings: a few in sight, and the rest under More."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.state import Field
from psdd_core.errors import PsddError
from psdd_core.sampling.settings import SETTINGS, Settings
from psdd_core.vtrees.typed import SHAPES
from psdd_core.walkthroughs.many_circuits import next_seed, smallest_seed
from psdd_core.workspace.editing import ordering_in_force
from psdd_core.workspace.workspace import words

_ORDERING = (
    "The order in which the sampler branches on variables. Name **some**, such as `B, C, A`, to order the "
    "root's primes. Name **all**, and every node follows that order. Leave it **empty**, and chance decides."
)
_OWN_VTREE = "your own"
_LARGEST = 2**53 - 1
"""The largest whole number that a browser holds exactly."""


def sampler_controls(
    last_seed_shown: Callable[[], int | None] = lambda: None, elsewhere: Collection[str] = ()
) -> None:
    """The header's controls for the sampler, with the button Sample again and the panel More.

    Sample again takes a seed after `last_seed_shown`. More leaves out the settings named in `elsewhere`,
    which the page shows itself.
    """
    with with_hint("ordering", _ORDERING):
        ordering = state.Kept("ordering", _ordering_in_force())
        ordering.widget(
            st.text_input, "Prime ordering", placeholder="random", width=130, commit=_set_ordering
        )
    setting_widget("marginalize", hinted=True, width=92)
    st.button(
        "Sample again",
        icon=":material/casino:",
        on_click=lambda: _sample_again(last_seed_shown()),
        key="sample-again",
    )
    with st.popover("More"):
        _other_settings({"marginalize", *elsewhere})


def setting_widget(name: str, hinted: bool = False, **options: Any) -> None:
    """The widget for a setting of `sampling/settings.py`. If `hinted`, its help is shown by `with_hint`."""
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
    help = text.literal(setting.help)
    with with_hint(name, help) if hinted else nullcontext():
        Field(name).widget(make, setting.label, help=None if hinted else help, **options)


@contextmanager
def with_hint(name: str, hint: str, stretch: bool = False) -> Iterator[None]:
    """Give the block's widget a hint that shows under the pointer. Unlike a help icon, it adds no control."""
    with st.container(key=f"hinted-{name}", width="stretch" if stretch else "content", gap=None):
        yield
        st.caption(hint)


def smallest_button() -> None:
    if state.workspace().smallest:
        st.button("Back to random size", on_click=partial(state.change, smallest=False))
    else:
        st.button("Smallest circuit", icon=":material/compress:", on_click=_make_smallest)


def _other_settings(elsewhere: Collection[str]) -> None:
    left, right = st.columns(2)
    with left:
        _vtree_controls()
        help = "Variables that the formula does not mention. Each one doubles the number of worlds."
        Field("variables").widget(st.text_input, "Extra variables", placeholder="F, G or X1..X20", help=help)
        help = (
            "**On:** the rows make the sampler's choices, so the circuit is learned from them. "
            "**Off:** coin tosses make the choices, as in the slides, and the rows set only the weights."
        )
        Field("guided").widget(st.toggle, "Guided by data", help=help)
    for name, setting in SETTINGS.items():
        if name not in ("vtree", *elsewhere):
            with left if setting.kind is bool else right:
                setting_widget(name)
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    with right:
        st.button("Reset the settings", on_click=partial(state.change, **defaults))


def _vtree_controls() -> None:
    vtree = state.workspace().vtree
    shape, own = (vtree, "") if vtree in SHAPES else (_OWN_VTREE, vtree)
    choose = Field("vtree").set
    shapes = list(dict.fromkeys([*SHAPES, shape]))
    state.Kept("vtree-shape", shape).widget(
        st.selectbox, "Vtree", shapes, help=text.term("vtree"), commit=choose
    )
    state.Kept("own-vtree", own).widget(
        st.text_input,
        "Your own vtree",
        placeholder="((B, C), (A, D))",
        help="Nested pairs that name every variable once. You can also open a .vtree file under Examples.",
        commit=lambda typed: choose(typed.strip() or Settings.vtree),
    )


def _ordering_in_force() -> str:
    """The text for the ordering's box, which includes any rearrangement that was made by hand."""
    resolved, workspace = state.resolved(), state.workspace()
    shown = state.Kept("ordering-shown", workspace.ordering, lambda: state.workspace().ordering)
    # While the formula has a mistake, the box stays as it is.
    with suppress(PsddError):
        reordered = any(each.choice == "ordering" for each in workspace.overrides)
        overrides = resolved.run_inputs.settings.overrides if reordered else ()
        shown.value = ordering_in_force(workspace.ordering, overrides, resolved.formula)
    return shown.value


def _set_ordering(typed: str) -> None:
    if words(typed) == words(_ordering_in_force()):
        return
    state.change(ordering=typed)
    # A rearrangement by hand may have come back with this ordering, and would contradict what was typed.
    if words(typed) != words(_ordering_in_force()):
        state.change(overrides=())


def _sample_again(last_seed_shown: int | None) -> None:
    """Go to the next seed whose circuit looks different. Many seeds give a small formula the same circuit."""
    state.commit_controls()  # The same click may have ended the typing in a box.
    workspace = state.workspace()
    seed = max(workspace.seed, last_seed_shown or 0) + 1
    if last_seed_shown is None and not workspace.guided and workspace.selected != "ensemble":
        resolved = state.resolved(selected="sampled")
        with suppress(PsddError):  # The page reports what is wrong.
            found = work.run(next_seed, resolved.sampler, resolved.formula, resolved.split.train_cases)
            if found is None:
                text.notice("With these settings, other seeds give the same size and distribution.")
            seed = found or seed
    state.change(seed=seed, selected="ensemble" if workspace.selected == "ensemble" else "sampled")


def _make_smallest() -> None:
    state.commit_controls()
    resolved = state.resolved(selected="sampled")
    seed = resolved.workspace.seed
    with suppress(PsddError):  # The page reports what is wrong.
        seed = work.run(smallest_seed, resolved.sampler, resolved.formula)
    state.change(smallest=True, seed=seed, selected="sampled")
