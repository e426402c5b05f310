"""The data box: an upload or an example's rows, what was read, and which rows are held out."""

from contextlib import suppress
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.preview import show_broken, show_rows, show_table
from psdd_core.errors import PsddError
from psdd_core.examples.random_rows import invented_rows
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, numbered
from psdd_core.rows import Rows
from psdd_core.tables.body import Body
from psdd_core.tables.dataset import Dataset as Read
from psdd_core.tables.dataset import split
from psdd_core.tables.matching import covers
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes
from psdd_core.tables.table import RawTable as Table

_FORMATS = (
    "A table with a column for each variable: CSV, xlsx or npy. Cells are 0 and 1, true and false, or yes "
    "and no; a missing cell is empty, ? or NA. The first row may name the columns."
)

_train = state.Kept[Table | None]("data-train", None)
_test = state.Kept[Table | None]("data-test", None)
_one_hot = state.Kept[tuple[str, ...]]("data-one-hot", ())
_dropped = state.Kept[tuple[str, ...]]("data-dropped", ())
_uploads = state.Kept("data-uploads", 0)
"""Counting them gives each uploader a new key, which empties it."""
_held_out = state.Linked("held-out", 20, among=range(5, 55, 5))
_split_seed = state.Linked("split", 0, among=range(10**6))


class Data(NamedTuple):
    formula: Formula
    """Over all the data's columns, with the constraints of one-hot encoding."""
    train: Rows
    test: Rows
    label: str
    uploaded: bool


def data_box(formula: Formula | None) -> Data | None:
    """The data, with the rows that break the formula still in it. Where it cannot be used, why, and None."""
    with st.container(gap="xsmall", key="data-box"):
        row, below = st.container(horizontal=True, vertical_alignment="center", wrap=False), st.container()
        with row:
            _uploader("Upload a table", _train, below)
            panel = st.popover("Data", icon=":material/table:", key="data-panel", on_change="rerun")
        data = None
        read: list[Read] = []
        try:
            if formula is not None:
                data, read = _gather(formula)
        except PsddError as error:
            with below:
                _explain(error, formula)
        if data:
            row.container().markdown(_summary(data, read))
        if panel.open:
            with panel.container(width=720, gap="xsmall"):
                _panel(data, read)
    return data


def current_formula(formula: Formula) -> Formula:
    """The formula over the upload's columns, if there is an upload that fits it."""
    with suppress(PsddError):
        if _train.value:
            return _read(_train.value, formula).formula
    return formula


def _read(table: Table, formula: Formula) -> Read:
    return work.run(Read.of, table, formula, TableOptions(one_hot=_one_hot.value, drop=_dropped.value))


def _gather(formula: Formula) -> tuple[Data, list[Read]]:
    read = []
    if _train.value:
        read = [_read(_train.value, formula)]
        formula, rows, label = read[0].formula, read[0].rows, read[0].name
    elif example := state.example():
        rows, label = work.run(example.data), "The example's data"
    else:
        rows, label = work.run(invented_rows, formula), "Random rows that obey the formula"
    if read and _test.value:
        read.append(work.run(read[0].alike, _test.value))
        return Data(formula, rows, read[1].rows, label, True), read
    return Data(formula, *split(rows, _held_out.value / 100, _split_seed.value), label, bool(read)), read


def _summary(data: Data, read: list[Read]) -> str:
    parts = [f"{counted(len(data.train), 'row')} to learn from", f"{len(data.test):,} held out"]
    if read:
        parts.append(counted(len(data.formula.variables), "variable"))
    if missing := sum(each.missing_cells for each in read):
        parts.append(counted(missing, "missing cell"))
    if _dropped.value:
        parts.append(f"without {text.literal(listed(_dropped.value, 3))}")
    summary = f"**{text.literal(data.label)}**: {', '.join(parts)}."
    if broken := sum(len(each.broken_rows) for each in read):
        warning = f"{counted(broken, 'row')} break{'s' * (broken == 1)} the formula"
        summary += f" :orange[:material/warning: **{warning}**]: see Data."
    notes = dict.fromkeys(note for each in read for note in each.notes)
    return " ".join([summary, *map(text.literal, notes)])


def _uploader(label: str, kept: state.Kept[Table | None], below: DeltaGenerator) -> None:
    """Streamlit forgets an upload on another page, so the table is kept and the widget emptied."""
    with st.container(key=f"{kept.name}-upload", width="content"):
        key = f"{kept.name}-{_uploads.value}"
        file = st.file_uploader(label, key=key, label_visibility="collapsed", width=96)
    with below:
        if refusal := st.session_state.pop(f"{kept.name}-refusal", None):
            text.error(refusal)
        if file is None:
            return
        try:
            table = work.run_long("Reading", 60, table_from_bytes, file.getvalue(), file.name)
        except PsddError as error:
            st.session_state[f"{kept.name}-refusal"] = error
        else:
            if kept is _train:
                _remove()
                if (example := state.example()) and not covers(table, example.variables):
                    _use_no_formula()
            kept.value = table
    _uploads.value += 1
    st.rerun()


def _explain(error: PsddError, formula: Formula | None) -> None:
    """The reason, the one click that would help, and the table as it was read."""
    text.error(error)
    if not (table := _train.value) or formula is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if _test.value and _fits(table, formula):
            st.button("Remove the test file", on_click=_test.reset)
        elif formula.variables:
            st.button("Clear the formula", on_click=_use_no_formula)
        st.button("Remove the upload", on_click=_remove)
    show_table(numbered(table.cells.shape[1]), table.cells, table.texts.tolist())


def _fits(table: Table, formula: Formula) -> bool:
    with suppress(PsddError):
        return bool(_read(table, formula))
    return False


def _panel(data: Data | None, read: list[Read]) -> None:
    table = _train.value
    if table and _test.value:
        st.button(text.literal(f"Remove the test file {_test.value.name}"), on_click=_test.reset)
    else:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _held_out.widget(st.slider, "Held out", 5, 50, step=5, format="%d%%", help=text.term("held-out"))
            _split_seed.widget(st.number_input, "Seed of the split", 0, 10**6 - 1, width=140)
    if table:
        row, below = st.container(horizontal=True, vertical_alignment="center"), st.container()
        with row:
            st.markdown("Hold out a test file instead:", width="content")
            _uploader("Upload a test file", _test, below)
            st.space("stretch")
            st.button("Remove the upload", on_click=_remove, key="data-remove")
        with st.container(horizontal=True):
            _choose_columns("One-hot encoded", _one_hot, table)
            _choose_columns("Dropped", _dropped, table)
    else:
        st.caption(f"Upload your own. {_FORMATS}")
    for each in read:
        show_broken(each)
    if read:
        show_rows(read[0], state.formula())
    elif data:
        show_table(data.formula.variables, data.train)


def _choose_columns(label: str, kept: state.Kept[tuple[str, ...]], table: Table) -> None:
    key = f"{kept.name}-choice"
    st.session_state[key] = list(kept.value)
    st.multiselect(
        label,
        Body.of(table).names,
        key=key,
        placeholder="No column",
        on_change=lambda: setattr(kept, "value", tuple(st.session_state[key])),
    )


def _use_no_formula() -> None:
    state.formula_text.value = "true"
    state.variables.value = state.ordering.value = ""


def _remove() -> None:
    for kept in (_train, _test, _one_hot, _dropped, state.overrides):
        kept.reset()
