"""The queries whose answers are tables: drawing rows, and filling in missing cells."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.files import download, upload
from pages.widgets.preview import show_table
from psdd_core.circuit.filling import fill_missing
from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.queries import draw_rows
from psdd_core.drawing.pictures import gallery
from psdd_core.examples.catalogue import own_picture
from psdd_core.files.export import rows_csv
from psdd_core.logic import notation
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.names import counted, listed
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_bytes
from psdd_core.tables.table import RawTable as Table
from psdd_core.walkthroughs.query.question import NOT_DETERMINISTIC

_PICTURES, _HEIGHT = 20, 372

_count = state.Linked("draws", 20, among=range(1, 100_001))
_seed = state.Linked("draw-seed", 0, among=range(10**6))
_table = state.Kept[Table | None]("fill-table", None)


def drawn_rows(model: Psdd, given: Expr, stage: DeltaGenerator) -> None:
    with st.container(horizontal=True):
        count = _count.widget(st.number_input, "Rows", 1, 100_000)
        seed = _seed.widget(st.number_input, "Seed", 0, 10**6 - 1, help=text.term("seed"))
    rows = work.run(draw_rows, model, count, given, seed)
    _download(model, rows, "drawn.csv")
    with stage:
        st.markdown("A row starts at the root, picks an element by its weight, and enters its prime and sub.")
        _show_pictures(model.variables, rows)
        show_table(model.variables, rows, height=_HEIGHT)


def filled_rows(model: Psdd, stage: DeltaGenerator) -> None:
    upload("A table with missing cells: empty, ? or NA", "fill-upload", _use_table)
    if table := _table.value:
        st.button(text.literal(f"Remove {table.name}"), on_click=_table.reset)
        dataset = work.run(Dataset.for_model, model, table)
        source, rows, notes = table.name, dataset.rows, dataset.notes
    else:
        source, rows, notes = "Drawn rows with some cells hidden", work.run(draw_rows, model, 12), ()
        rows[np.random.default_rng(0).random(rows.shape) < 0.3] = MISSING
    with stage:
        filled, impossible, exact = work.run_long("Filling in", 120, fill_missing, model, rows)
        cells = counted(int((rows != filled).sum()), "cell")
        st.markdown(f"**{text.literal(source)}**: {cells} filled in, with each row's most probable values.")
        if not exact:
            notes += (NOT_DETERMINISTIC, "These are the best values found; better ones may exist.")
        if notes:
            st.caption(text.literal(" ".join(notes)))
        if len(left := np.flatnonzero(impossible) + 1):
            numbers = listed([str(row) for row in left])
            st.warning(
                f"Impossible with any values, so left unchanged: {counted(len(left), 'row')} ({numbers})."
            )
        marked = np.where(rows == filled, rows, filled + 2)
        show_table(model.variables, marked, ("0", "1", "? → 0", "? → 1", "?"), _HEIGHT)
    _download(model, filled, "filled.csv")


def _use_table(files: Mapping[str, bytes]) -> None:
    [(name, content)] = files.items()
    _table.value = work.run_long("Reading", 60, table_from_bytes, content, name)


def show_world(variables: Sequence[str], world: Rows) -> None:
    _show_pictures(variables, world[None])
    with st.container(height=110 if len(variables) > 20 else "content", border=False):
        st.text(notation.text(conjunction(map(literal, variables, world.tolist()))))


def _show_pictures(variables: Sequence[str], rows: Rows) -> None:
    if state.workspace().in_hand != "held" and (picture := own_picture(state.resolved().formula)):
        st.markdown(gallery(picture, variables, rows[:_PICTURES]), unsafe_allow_html=True)


def _download(model: Psdd, rows: Rows, name: str) -> None:
    download("Download CSV", name, partial(rows_csv, model.variables, rows), icon=":material/download:")
