"""Shows what was read from a table, so that the user can check it. `corrections.py` changes the reading."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import exhibits, text
from pages.widgets.corrections import KINDS, kind_of
from psdd_core.logic.columns.column import Column
from psdd_core.logic.names import counted, listed
from psdd_core.tables.body import Body
from psdd_core.tables.dataset import Dataset
from psdd_core.walkthroughs.walkthrough import Table

_ROWS, _COLUMNS, _ROW_HEIGHT = 100, 200, 28
_NAME_LENGTH = 30
"""A longer name of a column is shortened, so that it leaves room for the values."""


def show_columns(data: Dataset, lines: int = 5) -> None:
    """A line for each of the table's columns, with its kind, its number of missing cells and its values."""
    by_name: dict[str, list[Column]] = {}
    for column in data.columns:
        by_name.setdefault(column.source, []).append(column)
    cells = (
        [*map(_shortened, by_name)],
        [_kind(columns[0]) for columns in by_name.values()],
        [data.gaps.get(name, 0) for name in by_name],
        [*map(_values, by_name.values())],
    )
    show_cells(("Column", "Kind", "Gaps", "Values"), cells, lines)


def _shortened(name: str) -> str:
    """The start and the end of a long name, since a survey's questions often differ only at one of them."""
    half = _NAME_LENGTH // 2
    return name if len(name) <= _NAME_LENGTH else f"{name[:half].rstrip()}…{name[1 - half :].lstrip()}"


def _kind(column: Column) -> str:
    kind = KINDS[kind_of(column)]
    return f"{kind}, {len(column.values)} bins" if column.cuts else kind


def _values(columns: Sequence[Column]) -> str:
    """The values of one column of the file. If its cells list choices, `columns` has one for each choice."""
    if choices := [column.choice.text for column in columns if column.choice]:
        return f"any of {listed(choices, 30)}"
    [column] = columns
    if column.tick_box:
        return "ticked, or blank for no"
    values = "  ·  ".join(column.values) if column.cuts else listed(column.values, 30)
    unit = "".join(column.unit).strip()
    return f"in {unit}: {values}" if unit else values


def show_rows(body: Body) -> None:
    """The top left corner of the table, with its cells as the file spells them."""
    corner = body.table.texts[body.cells[:_ROWS, :_COLUMNS]]
    show_cells(("Row", *body.names[:_COLUMNS]), [range(1, len(corner) + 1), *corner.T.tolist()], 5)
    sizes = (_ROWS, len(body.cells), "rows"), (_COLUMNS, len(body.names), "columns")
    if cuts := [f"{most} of {total:,} {unit}" for most, total, unit in sizes if total > most]:
        st.caption(f"The first {' and '.join(cuts)}.")


def show_cells(titles: Sequence[str], columns: Sequence[Sequence[Any]], lines: int) -> None:
    """A table that scrolls after `lines` rows. Half of the next row shows, as a hint that there are more."""
    exhibits.record(_top_left_corner(titles, columns))
    config: dict[str, Any] = {}
    # Columns are keyed by their index, because two of them may have the same title.
    for at, (title, cells) in enumerate(zip(titles, columns, strict=True)):
        figures = bool(cells) and isinstance(cells[0], float)
        longest = max(
            [len(_shortened(title)), *([6] if figures else (len(str(cell)) for cell in cells[:_ROWS]))]
        )
        width = min(24 + round(6.8 * longest), 420)
        kind = partial(st.column_config.NumberColumn, format="%.3f") if figures else st.column_config.Column
        full_title = text.literal(title) if len(title) > _NAME_LENGTH else None
        config[str(at)] = kind(_shortened(title), width=width, help=full_title)
    height = round(_ROW_HEIGHT * min(lines + 0.5, len(columns[0]))) + 38
    frame = dict(zip(config, map(list, columns), strict=True))
    st.dataframe(frame, column_config=config, height=height, row_height=_ROW_HEIGHT, placeholder="")


def _top_left_corner(titles: Sequence[str], columns: Sequence[Sequence[Any]]) -> Table:
    """As much of a table as a talk has room for. Dots stand for the other rows and columns."""
    width, height = 12, 10
    corner = zip(*(cells[:height] for cells in columns[:width]), strict=True)
    rows = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in corner]
    header = [*map(_shortened, titles[:width]), *(["…"] if len(titles) > width else [])]
    return Table(header, [*rows, ["…"]] if len(columns[0]) > height else rows)


def show_broken(datasets: Sequence[Dataset]) -> None:
    """For each table, the constraints that its rows break."""
    for data in datasets:
        if data.broken:
            st.markdown(f"**{text.literal(data.name)}**: {counted(len(data.broken_rows), 'row')} left out.")
            st.text("\n".join(data.breaches()))
    st.caption("Row by row, on the Likelihood page, lists them all.")
