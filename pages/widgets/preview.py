"""What was read from a table, for the user to check."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.widgets import text
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names
from psdd_core.tables.dataset import Dataset as Data
from psdd_core.tables.table import Codes

_ROWS, _COLUMNS = 100, 200


def show_broken(data: Data) -> None:
    if data.broken:
        st.markdown(f"**{text.literal(data.name)}**: rows that break the formula are left out.")
        st.text("\n".join(data.breaches()))


def show_rows(data: Data, typed: Formula) -> None:
    spelled = match_names(typed.variables, data.formula.variables)
    used = set(spelled.values())
    free = [name for name in data.formula.variables if name not in used]
    matches = [name if name == column else f"{name} as {column}" for name, column in spelled.items()]
    parts = [f"Read {counted(len(data.rows), 'row')} with {counted(data.missing_cells, 'missing cell')}."]
    parts += [f"Columns that match the formula: {listed(matches)}."] if matches else []
    parts += [f"Variables that the table adds: {listed(free)}."] if free else []
    st.caption(text.literal(" ".join(parts)))
    show_table(data.formula.variables, data.rows)


def show_table(
    columns: Sequence[str], cells: Codes, spellings: Sequence[str] = ("0", "1", "?"), height: int = 210
) -> None:
    """The top left corner of a table, with rows numbered from 1."""
    import pandas as pd

    corner = cells[:_ROWS, : min(len(columns), _COLUMNS)]
    shown = [[spellings[code] for code in row] for row in corner]
    frame = pd.DataFrame(shown, np.arange(1, len(corner) + 1), list(columns[:_COLUMNS]))
    st.dataframe(frame, height=min(height, 28 * len(corner) + 38), row_height=28)
    sizes = (_ROWS, len(cells), "rows"), (_COLUMNS, len(columns), "columns")
    if cuts := [f"{most} of {total:,} {unit}" for most, total, unit in sizes if total > most]:
        st.caption(f"The first {' and '.join(cuts)}.")
