"""Explore's view "Many circuits" after a click on Keep: the kept circuit, the present one, their product."""

from functools import partial

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.cards import Button, Card, card_grid
from pages.widgets.circuit_views import view
from pages.widgets.player import player
from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import own_picture
from psdd_core.queries.multiplication import multiply, same_vtree
from psdd_core.vtrees.typed import write_vtree
from psdd_core.walkthroughs.many_circuits import portraits
from psdd_core.walkthroughs.side_by_side import divergences, side_by_side
from psdd_core.workspace.jobs.two_circuits import two_circuits
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

SHOWN = {True: "What changed", False: "Both drawings"}
_ABOUT_PRODUCT = "The product of two circuits multiplies their probabilities of each world, and normalises."
_ABOUT_DIVERGENCE = (
    "The Kullback-Leibler divergence KL(P ‖ Q) is the log-likelihood that is lost, for each row drawn from "
    "P, by using Q in its place. It is 0 only if both distributions are the same."
)

chart = state.Linked("side-by-side-chart", True)


def keep_the_circuit() -> None:
    state.use(state.workspace().with_circuit_kept())


def beside_view(resolved: Resolved, kept: Workspace) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    toolbar.button("All circuits", icon=":material/arrow_back:", on_click=partial(state.change, beside=None))
    if kept.upload_is_gone:
        raise PsddError("The kept circuit is gone, because its table was removed or is now read differently.")
    two = two_circuits(resolved, kept)
    circuits, formula = [two.kept.circuit, two.now.circuit], two.resolved.formula
    with toolbar:
        st.markdown(
            text.literal(work.run_long("Comparing", 60, divergences, *circuits)), help=_ABOUT_DIVERGENCE
        )
    product, picture = _product(*circuits), own_picture(formula)
    if isinstance(product, Circuit):
        circuits.append(product)
    drawn = work.run(
        portraits, circuits, formula.variables, two.resolved.split.train_cases, two.held_out, picture
    )
    keep = Button("Keep this one instead", keep_the_circuit)
    cards = [
        Card("Kept", drawn[0].figure, facts=drawn[0].facts),
        Card("Now", drawn[1].figure, partial(view.set, "steps"), drawn[1].facts, buttons=[keep], marked=True),
    ]
    if isinstance(product, Circuit):
        button = Button(
            "Use it", partial(_select, product), f"{_ABOUT_PRODUCT} Select it, to query or save it."
        )
        product = Card("Their product", drawn[2].figure, facts=drawn[2].facts, buttons=[button])
    card_grid([*cards, product], "circuits", "two-circuits")
    switch = partial(st.segmented_control, format_func=SHOWN.get, required=True, label_visibility="collapsed")
    chart.widget(switch, "Show", SHOWN)
    details = work.run(side_by_side, two.kept, two.now, two.held_out, picture, chart.value, two.note)
    player(details, "side-by-side", height=520)


def _product(kept: Circuit, now: Circuit) -> Circuit | Card:
    """The product, or else a card that says why there is none."""
    if set(kept.variables) == set(now.variables) and not same_vtree(kept.vtree, now.vtree):
        adopt = partial(state.change, vtree=write_vtree(kept.vtree, kept.variables), ordering="")
        why = f"{_ABOUT_PRODUCT} It needs both circuits to follow one vtree, and these two do not."
        return Card(
            "Their product", None, description=why, buttons=[Button("Sample on the kept vtree", adopt)]
        )
    try:
        product = work.run(multiply, kept, now)
    except PsddError as error:
        return Card("Their product", None, description=str(error))
    assert isinstance(product, Circuit)
    return product


def _select(product: Circuit) -> None:
    workspace = state.workspace()
    private = workspace.uses_upload or bool(workspace.beside and workspace.beside.uses_upload)
    state.use(workspace.with_stored_model("Product", product, private))
    view.value = "circuit"
