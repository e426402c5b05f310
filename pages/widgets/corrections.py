"""The Data panel's controls that correct how a table is read, for one column or for the whole table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from pages.widgets import state, text
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.tables.body import Body
from psdd_core.tables.options import ChosenKind, TableOptions
from psdd_core.workspace import reading

Kind = ChosenKind | Literal["counts"]

KINDS: dict[Kind, str] = {
    "binary": "Binary",
    "category": "Category",
    "number": "Number",
    "ticks": "Tick boxes",
    "counts": "Counts",
    "carried": "Carried along",
}
_KINDS_HELP = """
- **Binary:** yes or no.
- **Category:** each text is a value.
- **Number:** the values have an order, and many different ones are put in bins.
- **Tick boxes:** a blank means no, and a cell such as Dog;Cat ticks two boxes.
- **Counts:** how many cases each row stands for.
- **Carried along:** kept in the table but not modelled, like an id.
"""
_GUESS = "Guess"
_DECIMAL_MARKS = {_GUESS: None, "1,234.5": ".", "1.234,5": ","}
_MOST_ROWS = 10
"""The most header or footer rows that are offered."""


def kind_of(column: Column) -> Kind:
    return "counts" if column.counts else "ticks" if column.tick_box else column.kind


def reading_controls(names: Sequence[str], columns: Sequence[Column], body: Body | None = None) -> None:
    """The controls for a table with these column `names`. `columns` is empty if the table was refused."""
    options = state.workspace().reading
    if names:
        _column_controls(names, columns, options)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state.Kept("data-missing", _joined(options.missing or ())).widget(
            st.text_input,
            "Texts that mean missing",
            placeholder="?, NA, null and the like",
            help='For all columns, with commas between, in place of the usual ones. Type "" to say that '
            "only a blank cell is missing.",
            commit=partial(_change, reading.with_missing),
            width=200,
        )
        header = {None: None, False: 0, True: options.header_rows or 1}[options.header]
        _rows_box("Header rows", header, body.header_rows if body else None, _set_header_rows)
        _rows_box("Footer rows", options.footer_rows, body.footer_rows if body else None, _set_footer_rows)
        written = next(example for example, mark in _DECIMAL_MARKS.items() if mark == options.decimal)
        state.Kept("data-decimal", written).widget(
            partial(st.selectbox, width=130),
            "Decimal mark",
            _DECIMAL_MARKS,
            help="Decides whether a number such as 1.200 is 1.2 or 1200.",
            commit=lambda example: _change(replace, decimal=_DECIMAL_MARKS[example]),
        )
    if options != TableOptions():
        st.button("Undo my changes", on_click=forget_reading)


def forget_reading() -> None:
    """Go back to the guessed reading."""
    state.change(reading=TableOptions())


def _rows_box(label: str, chosen: int | None, read: int | None, commit: Callable[[int | None], None]) -> None:
    """A box that chooses a number of rows, or "Guess". While it guesses, it shows the guess, `read`."""
    guess = _GUESS if read is None or chosen is not None else f"{_GUESS}: {read}"
    state.Kept(f"data-{label}", _GUESS if chosen is None else str(chosen)).widget(
        partial(st.selectbox, format_func=lambda choice: guess if choice == _GUESS else choice, width=130),
        label,
        [_GUESS, *map(str, range(_MOST_ROWS + 1))],
        commit=lambda choice: commit(None if choice == _GUESS else int(choice)),
    )


def _column_controls(names: Sequence[str], columns: Sequence[Column], options: TableOptions) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = state.Kept("data-column", names[0], about=lambda: tuple(names))
        name = chosen.widget(st.selectbox, "Change a column", names)
        column = next((column for column in columns if column.source == name), None)
        kind: Kind | None = dict(options.kinds).get(name, kind_of(column) if column else None)
        kind = "counts" if options.counts == name else kind
        state.Kept(f"data-kind-{name}", kind).widget(
            partial(st.selectbox, format_func=KINDS.get, index=0 if kind else None, width=150),
            "Kind",
            KINDS,
            help=_KINDS_HELP,
            commit=partial(_set_kind, name),
        )
        if kind not in ("carried", "counts"):
            state.Kept(f"data-missing-{name}", _joined(dict(options.column_missing).get(name, ()))).widget(
                partial(st.text_input, width=140),
                "Also missing",
                help="Further texts that mean missing in this column alone, such as 9 or -99.",
                commit=partial(_change, reading.with_column_missing, name),
            )
        if kind == "number":
            _cuts_box(name, column, options)


def _set_kind(name: str, kind: Kind) -> None:
    options = state.workspace().reading
    if kind == "counts":
        chosen = reading.with_counts(options, name)
        _use_simplest(chosen, replace(chosen, counts=None))
    else:
        chosen = reading.with_kind(options, name, kind)
        _use_simplest(chosen, replace(chosen, kinds=tuple(pair for pair in chosen.kinds if pair[0] != name)))


def _set_header_rows(rows: int | None) -> None:
    chosen = reading.with_header_rows(state.workspace().reading, rows)
    _use_simplest(chosen, replace(chosen, header_rows=None) if rows == 1 else chosen)


def _set_footer_rows(rows: int | None) -> None:
    _change(replace, footer_rows=rows)


def _use_simplest(chosen: TableOptions, simpler: TableOptions) -> None:
    """Use the `chosen` options, or the `simpler` ones if they read the table in the same way.

    Whoever opens a link is asked to repeat the corrections, so a correction that changes nothing is left out.
    """
    with suppress(PsddError):
        one, other = (state.resolved(reading=each).uploads[0] for each in (chosen, simpler))
        if one.columns == other.columns and len(one.places) == len(other.places):
            chosen = simpler
    state.change(reading=chosen)


def _cuts_box(name: str, column: Column | None, options: TableOptions) -> None:
    """A box for cut points. Text that is not a list of numbers stays in the box, and changes nothing."""
    chosen = ", ".join(map(number_text, dict(options.cuts).get(name, ())))
    typed = state.Kept(f"data-cuts-{name}", chosen, about=lambda: state.workspace().reading)
    current = ", ".join(dict.fromkeys(number_text(cut) for cut, _ in column.cuts)) if column else ""

    def commit(entered: str) -> None:
        try:
            _change(reading.with_cuts, name, entered)
        except PsddError:
            typed.value = entered

    help = "The numbers at which a new bin starts, with commas between. The formula's thresholds are added."
    typed.widget(st.text_input, "Cut points", placeholder=current or "No bins", help=help, commit=commit)
    with text.errors():
        reading.with_cuts(options, name, typed.value)


def _joined(texts: Sequence[str]) -> str:
    return ", ".join(each or '""' for each in texts)


def _change(change: Callable[..., TableOptions], *args: Any, **fields: Any) -> None:
    state.change(reading=change(state.workspace().reading, *args, **fields))
