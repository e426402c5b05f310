"""The queries whose answers are tables: drawing rows, and filling in missing cells."""

from collections.abc import Mapping
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.files import download, upload
from pages.widgets.preview import show_cells
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture, gallery
from psdd_core.logic.expression import Expr
from psdd_core.logic.names import counted, listed
from psdd_core.tables.reading import table_from_bytes
from psdd_core.walkthroughs.query.question import NOT_DETERMINISTIC
from psdd_core.workspace.answering import COLUMNS_SHOWN, FILLED_MARK, TablePreview, drawn_table, filled_table
from psdd_core.workspace.stowed import Upload

_PICTURES, _LINES = 20, 13

_count = state.Linked("draws", 20, among=range(1, 100_001))
_seed = state.Linked("draw-seed", 0, among=range(10**6))
_table = state.Kept[Upload | None]("fill-table", None)


def drawn_rows(model: Psdd, given: Expr, picture: Picture | None, stage: DeltaGenerator) -> None:
    with st.container(horizontal=True):
        count = _count.widget(st.number_input, "Rows", 1, 100_000)
        seed = _seed.widget(st.number_input, "Seed", 0, 10**6 - 1, help=text.term("seed"))
    preview, rows = work.run(drawn_table, model, count, given, seed)
    _download(preview, "drawn")
    with stage:
        st.markdown("A row starts at the root, picks an element by its weight, and enters its prime and sub.")
        if picture:
            st.markdown(gallery(picture, model.variables, rows[:_PICTURES]), unsafe_allow_html=True)
        _show(model, preview, count)


def filled_rows(model: Psdd, stage: DeltaGenerator) -> None:
    upload("A table with missing cells: empty, ? or NA", "fill-upload", _use_table)
    if table := _table.value:
        st.button(text.short(f"Remove {table.name}"), on_click=_table.reset)
    with stage, text.errors():
        preview, cells, rows, impossible, exact, notes = work.run_long(
            "Filling in", 120, filled_table, model, table
        )
        source = text.literal(table.name) if table else "Drawn rows with some cells hidden"
        done = f"{counted(cells, 'cell')} filled in, in {counted(rows, 'row')}"
        marked = (
            f"{FILLED_MARK}marks each row's most probable values, taken together. Nothing else has changed."
        )
        st.markdown(f"**{source}**: {done}. {marked * bool(cells)}")
        if not exact:
            notes += (NOT_DETERMINISTIC, "These are the best values found; better ones may exist.")
        if notes:
            st.caption(text.literal(" ".join(notes)))
        if impossible:
            which = f"{counted(len(impossible), 'row')} ({listed([*map(str, impossible)])})"
            st.warning(f"Impossible with any values, so left unchanged: {which}.")
        if rows:
            _show(model, preview, rows)
        _download(preview, f"{PurePath(table.name).stem}-filled" if table else "filled")


def _use_table(files: Mapping[str, bytes]) -> None:
    [(name, content)] = files.items()
    _table.value = Upload(work.run_long("Reading", 60, table_from_bytes, content, name))


def _show(model: Psdd, preview: TablePreview, rows: int) -> None:
    names = preview.names[:COLUMNS_SHOWN]
    show_cells(["Row", *names], [preview.numbers, *zip(*preview.cells, strict=True)], _LINES)
    sizes = (len(preview.numbers), rows, "rows"), (len(names), len(preview.names), "columns")
    cuts = [f"{shown} of {total:,} {unit}" for shown, total, unit in sizes if total > shown]
    remarks = [f"The first {' and '.join(cuts)}."] * bool(cuts)
    remarks += ["A bin is written as its typical number."] * any(column.cuts for column in model.columns)
    if remarks:
        st.caption(" ".join(remarks))


def _download(preview: TablePreview, stem: str) -> None:
    label = "Download CSV" if preview.suffix == ".csv" else "Download the table"
    download(label, stem + preview.suffix, lambda: preview.content, key="rows", icon=":material/download:")
