"""The header's Rules panel: rules that the uploaded table obeys, which a click adds to the formula."""

from contextlib import suppress

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.results import PATIENCE
from psdd_core.experiments.by_row import ChosenRows
from psdd_core.experiments.rule_trials import tried_rules
from psdd_core.figures import amount, fixed
from psdd_core.rows import row_or_case
from psdd_core.tables.suggested_rules import RuleWorth, SuggestedRule
from psdd_core.workspace.editing import with_typed_formula
from psdd_core.workspace.resolved import Resolved

_ABOUT = (
    "No training row breaks these rules, and chance would not explain that. If you know that a rule always "
    "holds, add it to the formula: the circuit then gives its exceptions probability 0."
)
_GAIN_HELP = (
    "The gain is per held-out row. It comes from the probability that the circuit now "
    "wastes on the rule's exceptions, which goes to all the other worlds."
)

_added = state.Kept(
    "added-rule", "", about=lambda: (state.workspace().formula, state.workspace().upload_checksums)
)
"""A sentence on the rule that was added last. It shows until the formula or the table changes again."""


def rules_button(resolved: Resolved) -> None:
    """The search runs only while the panel is open."""
    panel = st.popover("Rules", icon=":material/rule:", key="rules-panel", on_change="rerun")
    if not panel.open:
        return
    with panel.container(width=680, gap="xsmall"), text.errors(), suppress(work.Stopped):
        if _added.value:
            st.success(_added.value)
        scoring = resolved.scoring
        held_out = ChosenRows(scoring.held_out_rows, scoring.held_out_counts)
        tried = work.run_long(
            "Looking for rules", PATIENCE, tried_rules, scoring.model, scoring.datasets, held_out
        )
        if not tried:
            st.markdown(
                "No short rule was found that the training rows obey without exception, that chance would "
                "not explain, and that the formula does not say already."
            )
            return
        st.markdown(f"**Rules that the table obeys.** {_ABOUT}", help=_GAIN_HELP)
        unit = row_or_case(scoring.datasets[0].counts)
        for index, (rule, worth) in enumerate(tried):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button("Add", key=f"add-rule-{index}", on_click=_add, args=(rule, worth, unit))
                facts = f"Holds in {amount(rule.rows, f'training {unit}')}. {_worth_text(worth, unit)}"
                st.markdown(f"**{text.literal(rule.formula)}**  \n{facts}")


def _worth_text(worth: RuleWorth, unit: str) -> str:
    if worth.breaking:
        verb = "breaks" if worth.breaking == 1 else "break"
        return f":orange[:material/warning: But {amount(worth.breaking, f'held-out {unit}')} {verb} it.]"
    gain = fixed(worth.nats_per_row) if worth.nats_per_row >= 0.0005 else "less than 0.001"
    return f"No held-out {unit} breaks it, and their log-likelihood gains {gain}."


def _add(rule: SuggestedRule, worth: RuleWorth, unit: str) -> None:
    workspace = state.workspace()
    known = workspace.formula.strip()
    formula = rule.formula if known in ("", "true") else f"{known}\n{rule.formula}"
    state.use(with_typed_formula(workspace, formula, work), by_a_control=True)
    _added.value = f"Added **{text.literal(rule.formula)}** to the formula. {_worth_text(worth, unit)}"
