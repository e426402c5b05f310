"""What was read from a table, for the user to check and to correct."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, text
from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column, ColumnKind
from psdd_core.logic.names import counted, listed
from psdd_core.logic.spellings import number_text
from psdd_core.tables.body import Body
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.workspace.reading import with_cuts, with_header, with_kind, with_missing

_ROWS, _COLUMNS, _ROW_HEIGHT = 100, 200, 28
_KINDS: dict[ColumnKind, str] = {
    "binary": "Binary",
    "category": "Category",
    "number": "Number",
    "carried": "Carried along",
}
_KINDS_HELP = (
    "**Binary:** yes or no. **Category:** each text is a value. **Number:** values have an order, and many "
    "are put in bins. **Carried along:** kept in the table but not modelled, like an id."
)
_HEADERS = {"automatic": None, "header": True, "data": False}


def show_columns(data: Dataset, lines: int = 6) -> None:
    gaps = [data.gaps.get(column.name, 0) for column in data.columns]
    kinds = [_KINDS[c.kind] + f", {len(c.values)} bins" * bool(c.cuts) for c in data.columns]
    cells = [column.name for column in data.columns], kinds, gaps, list(map(_values, data.columns))
    show_cells(("Column", "Kind", "Gaps", "Values"), cells, lines)


def _values(column: Column) -> str:
    return "  ·  ".join(column.values) if column.cuts else listed(column.values, 30)


def show_rows(body: Body) -> None:
    """The top left corner, as it is spelled."""
    corner = body.table.texts[body.cells[:_ROWS, :_COLUMNS]]
    show_cells(("Row", *body.names[:_COLUMNS]), [range(1, len(corner) + 1), *corner.T.tolist()], 5)
    sizes = (_ROWS, len(body.cells), "rows"), (_COLUMNS, len(body.names), "columns")
    if cuts := [f"{most} of {total:,} {unit}" for most, total, unit in sizes if total > most]:
        st.caption(f"The first {' and '.join(cuts)}.")


def show_cells(titles: Sequence[str], columns: Sequence[Sequence[Any]], lines: int) -> None:
    """Past so many `lines` it scrolls, and shows half of the next to say so."""
    config: dict[str, Any] = {}
    # Columns are keyed by number, since two may have the same title. Streamlit would keep a key's old width.
    for at, (title, cells) in enumerate(zip(titles, columns, strict=True)):
        figures = bool(cells) and isinstance(cells[0], float)
        longest = max([len(title), *([6] if figures else (len(str(cell)) for cell in cells[:_ROWS]))])
        width = min(24 + round(6.8 * longest), 420)
        kind = partial(st.column_config.NumberColumn, format="%.3f") if figures else st.column_config.Column
        config[str(at)] = kind(title, width=width)
    height = round(_ROW_HEIGHT * min(lines + 0.5, len(columns[0]))) + 38
    frame = dict(zip(config, map(list, columns), strict=True))
    st.dataframe(frame, column_config=config, height=height, row_height=_ROW_HEIGHT, placeholder="")


def show_broken(datasets: Sequence[Dataset]) -> None:
    for data in datasets:
        if data.broken:
            st.markdown(f"**{text.literal(data.name)}**: {counted(len(data.broken_rows), 'row')} left out.")
            st.text("\n".join(data.breaches()))
    st.caption("Row by row, on the Likelihood page, lists them all.")


def reading_controls(names: Sequence[str], columns: Sequence[Column]) -> None:
    """`columns` are as they were read, and none where the table was refused."""
    options = state.workspace().reading
    if names:
        _column_controls(names, columns, options)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state.Kept("data-missing", ", ".join(each or '""' for each in options.missing or ())).widget(
            st.text_input,
            "Texts that mean missing",
            placeholder="?, NA, N/A, null and the like",
            help='With commas between, in place of the usual ones. A blank cell is always missing; "" '
            "says that nothing else is.",
            commit=partial(_change, with_missing),
        )
        header = next(word for word, value in _HEADERS.items() if value is options.header)
        state.Kept("data-header", header).widget(
            partial(st.segmented_control, format_func=str.capitalize, required=True),
            "The first row is",
            _HEADERS,
            commit=lambda word: _change(with_header, _HEADERS[word]),
        )
        if options != TableOptions():
            st.button("Undo my changes", on_click=forget_reading)


def forget_reading() -> None:
    state.change(reading=TableOptions())


def _column_controls(names: Sequence[str], columns: Sequence[Column], options: TableOptions) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = state.Kept("data-column", names[0], about=lambda: tuple(names))
        name = chosen.widget(st.selectbox, "Change a column", names)
        column = next((column for column in columns if column.name == name), None)
        kind = dict(options.kinds).get(name, column.kind if column else None)
        state.Kept(f"data-kind-{name}", kind).widget(
            partial(
                st.selectbox, format_func=_KINDS.get, help=_KINDS_HELP, index=0 if kind else None, width=170
            ),
            "Kind",
            _KINDS,
            commit=partial(_set_kind, name),
        )
        if kind == "number":
            _cuts_box(name, column, options)


def _set_kind(name: str, kind: ColumnKind) -> None:
    """The kind that a column has by itself is no change."""
    own = with_kind(state.workspace().reading, name, kind)
    plain = replace(own, kinds=tuple(pair for pair in own.kinds if pair[0] != name))
    with suppress(PsddError):
        told, untold = (state.resolved(reading=each).uploads[0].columns for each in (own, plain))
        own = plain if told == untold else own
    state.change(reading=own)


def _cuts_box(name: str, column: Column | None, options: TableOptions) -> None:
    """Text that is no list of numbers stays in the box, and changes nothing."""
    own = ", ".join(map(number_text, dict(options.cuts).get(name, ())))
    typed = state.Kept(f"data-cuts-{name}", own, about=lambda: state.workspace().reading)
    now = ", ".join(dict.fromkeys(number_text(cut) for cut, _ in column.cuts)) if column else ""

    def commit(entered: str) -> None:
        try:
            _change(with_cuts, name, entered)
        except PsddError:
            typed.value = entered

    help = "The numbers at which a new bin starts, with commas between. The formula's thresholds are added."
    typed.widget(st.text_input, "Cut points", placeholder=now or "No bins", help=help, commit=commit)
    with text.errors():
        with_cuts(options, name, typed.value)


def _change(change: Callable[..., TableOptions], *args: Any) -> None:
    state.change(reading=change(state.workspace().reading, *args))
