"""The circuits that Likelihood's views score: the user's, the learned one, and those made by coin tosses.

Each `Resolved` here is a workspace's `scoring`, so no circuit has seen the held-out rows.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain

import streamlit as st

from pages.widgets import state, work
from pages.widgets.results import PATIENCE
from psdd_core.circuit.mixture import Psdd
from psdd_core.experiments import sweeps
from psdd_core.experiments.sweeps import Trial
from psdd_core.learners.sampled import Sampler
from psdd_core.rows import Floats
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

LEARNED_LEVEL = "Learned circuit, held-out"

same_ordering = state.Linked("same-ordering", False)


def yours(resolved: Resolved) -> tuple[Trial, Floats, Floats]:
    """The selected circuit's figures, and its log-likelihood of each training row and each held-out row."""
    return _scored(resolved, resolved.model)


def learned(resolved: Resolved) -> Trial | None:
    """The figures of the circuit that is learned from the training rows, if both kinds are shown."""
    return _scored(resolved, resolved.learned_circuit)[0] if shows_both_kinds(resolved.workspace) else None


def _scored(resolved: Resolved, model: Psdd) -> tuple[Trial, Floats, Floats]:
    arguments = resolved.split, resolved.sampler.settings, model
    return work.run_long("Scoring the circuit", PATIENCE, sweeps.trial_by_row, *arguments)


def coin_tosser(resolved: Resolved) -> Sampler:
    """The slides' sampler with the user's settings."""
    sampler = replace(resolved.sampler, guided=False)
    return sampler if same_ordering.value else sampler.reseeded(0, ordering=())


@contextmanager
def trials(
    resolved: Resolved, samplers: list[Sampler], batch: int, preview: Callable[[list[Trial]], None]
) -> Iterator[list[Trial]]:
    """Give a trial for each sampler. They run in batches, and `preview` draws those that have finished.

    The block should wait for `yours` and `learned`. The search for a learned circuit is the slowest part,
    so it starts first, on a core of its own, and the preview stays until the block ends.
    """
    starts = range(0, len(samplers), batch)
    batches = [partial(sweeps.trials, resolved.split, samplers[at : at + batch]) for at in starts]

    def preview_batches(finished: list[list[Trial]]) -> None:
        if finished:
            preview([*chain(*finished)])

    needs_search = shows_both_kinds(resolved.workspace)
    with work.in_background(PATIENCE, resolved.guide_search) if needs_search else nullcontext() as searching:
        done = [*chain(*work.run_each("Sampling and fitting circuits", PATIENCE, batches, preview_batches))]
        progress, drawing = st.container(), st.empty()
        if searching:
            with drawing.container():
                preview(done)
        with progress:
            yield done
        drawing.empty()


def shows_both_kinds(workspace: Workspace) -> bool:
    """The examples are about the slides' sampler, so they show a learned circuit only on request."""
    return workspace.uses_upload or workspace.guided


def is_learned(workspace: Workspace) -> bool:
    return workspace.selected == "sampled" and workspace.guided


def tosses_coins(workspace: Workspace) -> bool:
    return workspace.selected == "sampled" and not workspace.guided
