"""Explore's view of many circuits for one formula. It shows why the method samples more than one."""

from functools import partial
from typing import Final

import streamlit as st

from pages.widgets import exhibits, state, text, work
from pages.widgets.beside import beside_view, keep_the_circuit
from pages.widgets.cards import Button, Card, card_grid
from pages.widgets.circuit_views import view
from psdd_core.circuit.circuit import Circuit
from psdd_core.examples.catalogue import own_picture
from psdd_core.logic.names import counted
from psdd_core.walkthroughs.many_circuits import Portrait, as_one_figure, other_circuits, portraits
from psdd_core.workspace.jobs.two_circuits import LEARNED_AGAIN
from psdd_core.workspace.resolved import Resolved

_COUNT = 6
_LEARNED: Final = None
"""Stands in place of a seed for the circuit that was learned from the rows."""
_SAME_SCORE = 0.005
"""Log-likelihoods that are closer than this are not worth telling apart."""
_LEGEND = (
    "A pair of boxes is an element. Letters are the variables' initials, and X? is a leaf where X may be "
    "true or false. Under the bars, a dark dot means true. A higher log-likelihood is better, and is "
    "measured on held-out rows. Thick edges have large weights. Of a large circuit, only the top is drawn."
)


def _seed() -> int:
    return state.workspace().seed


first_seed = state.Linked[int | None]("first-seed", None, _seed)
"""After a click on a card, the seed of the first card, so that the same circuits are shown on return."""
last_seed = state.Kept[int | None]("last-seed", None, _seed)


def last_seed_shown() -> int | None:
    """The last card's seed, if the cards are on screen. Sample again then replaces them all."""
    return last_seed.value if view.value == "beside" and not state.workspace().beside else None


def many_circuits_view(resolved: Resolved) -> None:
    if kept := resolved.workspace.kept:
        beside_view(resolved, kept)
        return
    scoring = resolved.scoring
    circuits, current = _circuits(scoring), _LEARNED if scoring.workspace.guided else _seed()
    split, formula = scoring.split, scoring.formula
    rows = split.train_cases, split.test_cases
    drawn = work.run_long(
        "Drawing", 60, portraits, list(circuits.values()), formula.variables, *rows, own_picture(formula)
    )
    titles = ["Learned" if seed is _LEARNED else f"Seed {seed}" for seed in circuits]
    if exhibits.record(as_one_figure(list(zip(titles, drawn, strict=True)))):
        return
    seeds = [seed for seed in circuits if seed is not _LEARNED]
    last_seed.value = max(seeds)
    best = _best(drawn)
    with st.container(key="many-circuits-lead"):
        st.markdown(_lead(drawn, best is not None, learned=current is _LEARNED))
    cards = []
    for seed, title, portrait in zip(circuits, titles, drawn, strict=True):
        if seed is _LEARNED or seed == current:
            action = partial(view.set, "steps")
            button = Button("Keep", keep_the_circuit, "Keep it, change anything, and compare the two.")
        else:
            action = partial(_step_through, seed, seeds[0])
            button = Button("Compare", partial(_compare_with, seed), "Compare it with the outlined circuit.")
        badge = "best" if portrait is best else ""
        cards.append(
            Card(title, portrait.figure, action, portrait.facts, badge, "", [button], seed == current)
        )
    card_grid(cards, "circuits", "many-circuits")
    note = LEARNED_AGAIN if resolved.scoring_learns_again else ""
    st.caption(text.literal(f"{_LEGEND} {drawn[0].legend} {note}"))


def _circuits(scoring: Resolved) -> dict[int | None, Circuit]:
    """The circuits by their seeds. The present one has the user's choices by hand and edited weights."""
    own, guided = scoring.model, scoring.workspace.guided
    assert isinstance(own, Circuit)
    first = _seed() if first_seed.value is None else first_seed.value
    sampler = scoring.changed(guided=False).sampler.reseeded(max(first, 0))
    count = _COUNT - 1 if guided else _COUNT
    others = work.run_long(
        "Sampling", 120, other_circuits, sampler, scoring.formula, scoring.split.train_cases, count
    )
    if guided:
        return dict([(_LEARNED, own), *others.items()])
    # After a change of settings, the present seed may be one of those that were skipped.
    seeds = others if _seed() in others else [_seed(), *others][:_COUNT]
    return {seed: own if seed == _seed() else others[seed] for seed in seeds}


def _best(drawn: list[Portrait]) -> Portrait | None:
    """The circuit with the highest likelihood, unless all have about the same."""
    scores = [each.log_likelihood for each in drawn if each.log_likelihood is not None]
    if not scores or not max(scores) - min(scores) > _SAME_SCORE:
        return None
    return drawn[scores.index(max(scores))]


def _lead(drawn: list[Portrait], scores_differ: bool, learned: bool) -> str:
    if len(drawn) < _COUNT and not learned:
        return (
            f"Only {counted(len(drawn), 'distinct circuit')} turned up for this formula and these settings. "
            "More variables, an empty prime ordering and a p near 0.5 leave more to chance."
        )
    start = f"One formula, {len(drawn)} random circuits."
    if learned:
        start = "The first circuit is learned from the rows, and the others are random."
    worlds = (
        "All rule out the same worlds (hatched)" if drawn[0].has_hatching else "All allow the same worlds"
    )
    if state.workspace().relax:
        worlds = "Each may allow more worlds than the formula"
    fit = "and here their :blue[**probabilities**] fit :orange[**the data**] about equally well."
    if scores_differ:
        fit = "but their :blue[**probabilities**] fit :orange[**the data**] better or worse."
        if not learned:
            fit += " That is why the method samples many."
    return f"{start} {worlds}, {fit} Click one to step through it."


def _step_through(seed: int, first: int) -> None:
    state.use(state.workspace().change(seed=seed, guided=False))
    first_seed.value, view.value = first, "steps"


def _compare_with(seed: int) -> None:
    workspace = state.workspace()
    other = workspace.change(seed=seed, guided=False).with_circuit_kept()
    state.use(workspace.change(beside=other.beside))
