"""The header's Upload button and Data panel: give a table, check how it was read, and hold rows out."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.corrections import forget_reading, reading_controls
from pages.widgets.files import upload
from pages.widgets.preview import show_broken, show_columns, show_rows
from pages.widgets.state import Field
from pages.widgets.summary import data_summary, table_notes
from psdd_core.errors import PsddError
from psdd_core.tables.body import Body
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.editing import with_upload, without_upload
from psdd_core.workspace.on_disk import Upload
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.tables import UPLOAD_IS_GONE
from psdd_core.workspace.uploads import still_missing
from psdd_core.workspace.workspace import Workspace

_FORMATS = (
    "Upload your own table: CSV, a workbook, ARFF or npy, with a row for each case. Columns may hold yes "
    "and no, categories or numbers, and cells may be missing."
)
_TYPED_NAME = "Typed table"
_TYPED_EXAMPLE = "rain, wet, count\nyes, yes, 36\nyes, no, 4\nno, yes, 6\nno, no, 54"

_typed_table = state.Kept("typed-table", "")


def data_buttons(resolved: Resolved, messages: DeltaGenerator, as_one: bool = False) -> None:
    """Draw Upload and the Data panel, or both `as_one` button. Progress and errors go in `messages`."""
    workspace = resolved.workspace
    label = "Example" if workspace.rows_example else "Random" if _is_readable(resolved) else "None"
    if workspace.uses_upload:
        label = text.short(workspace.train.name) if workspace.train else "Gone"
    if as_one:
        panel = st.popover("Upload or view data", key="data-and-upload-panel", on_change="rerun")
        _upload_button(panel, messages)
    else:
        _upload_button(st.container(width="content"), messages)
        panel = st.popover(f"Data: {label}", key="data-panel", on_change="rerun")
    if panel.open:
        with panel.container(width=720, gap="xsmall"):
            _held_out_controls(resolved.workspace)
            _preview(resolved)


def _upload_button(parent: DeltaGenerator, messages: DeltaGenerator) -> None:
    with parent.container(key="data-train-upload", width="content"):
        upload("Upload a table", "train-upload", _use_table, messages, label_visibility="collapsed", width=96)


def explain_refusal(resolved: Resolved, error: PsddError) -> None:
    """Say why the workspace cannot be used. For an upload, also offer a remedy and show its columns."""
    workspace = resolved.workspace
    if workspace.upload_is_gone:
        st.warning(f"{UPLOAD_IS_GONE} {still_missing(workspace.upload_checksums, '')}")
        st.button("Go on without it", on_click=_remove)
        return
    text.error(error)
    if not workspace.uses_upload:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if workspace.test and _is_readable(resolved.changed(test=None)):
            st.button("Remove the test file", on_click=partial(state.change, test=None))
        elif workspace.reading != TableOptions() and _is_readable(resolved.changed(reading=TableOptions())):
            st.button("Undo my changes to the columns", on_click=forget_reading)
        elif _is_readable(_without_formula(resolved)):
            st.button("Clear the formula", on_click=lambda: state.use(state.workspace().without_formula()))
        st.button("Remove the upload", on_click=_remove)
    with suppress(PsddError):
        show_columns(_without_formula(resolved).uploads[0], 12)


def _without_formula(resolved: Resolved) -> Resolved:
    return resolved.changed(formula="true", variables="", test=None)


def _is_readable(resolved: Resolved) -> bool:
    """Whether the formula and the table can be read together."""
    with suppress(PsddError):
        return bool(resolved.formula)
    return False


def _held_out_controls(workspace: Workspace) -> None:
    if workspace.uses_upload and workspace.test:
        label = text.literal(f"Remove the test file {workspace.test.name}")
        st.button(label, on_click=partial(state.change, test=None))
        return
    row, below = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with row:
        about = text.term("held-out")
        Field("held_out").widget(st.slider, "Held out", 5, 50, step=5, format="%d%%", help=about)
        Field("split_seed").widget(st.number_input, "Seed of the split", 0, 10**6 - 1, width=130)
        if workspace.uses_upload and workspace.train:
            with st.container(key="data-test-upload", width="content"):
                upload("Or a test file", "test-upload", _use_test_file, below, width=96)


def _preview(resolved: Resolved) -> None:
    """The panel's tabs. If the table is refused, they show as much of it as can be read."""
    workspace, datasets = resolved.workspace, list[Dataset]()
    for attempt in [resolved, _without_formula(resolved)] if workspace.uses_upload else [resolved]:
        with suppress(PsddError):
            datasets = datasets or attempt.datasets
    if not workspace.uses_upload:
        with suppress(PsddError):
            st.markdown(data_summary(resolved))
    shown = _tabs(
        workspace, sum(len(each.broken_rows) for each in datasets), len(notes := table_notes(datasets))
    )
    body = datasets[0].body if datasets else None
    if body is None and workspace.uses_upload and workspace.train:
        with suppress(PsddError):
            body = work.run(Body.of, workspace.train, workspace.reading)
    if shown == "typed":
        _typing_box()
        return
    if shown == "notes":
        st.markdown("\n".join(f"- {text.literal(note)}" for note in notes))
        return
    if shown == "broken":
        show_broken(datasets)
        return
    if shown == "columns" and datasets:
        show_columns(datasets[0])
    elif body:
        show_rows(body)
    if workspace.uses_upload and workspace.train:
        reading_controls(body.names if body else (), datasets[0].columns if datasets else (), body)
    else:
        st.caption(_FORMATS)


def _tabs(workspace: Workspace, broken: int, notes: int) -> str:
    tabs = {"columns": "Columns", "rows": "Rows"}
    if notes:
        tabs["notes"] = f"Notes ({notes:,})"
    if broken:
        tabs["broken"] = f"Broken rows ({broken:,})"
    tabs["typed"] = "Type or paste"
    switch = partial(st.segmented_control, format_func=tabs.get, required=True, label_visibility="collapsed")
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = state.Kept("data-tab", "columns", about=lambda: tuple(tabs)).widget(switch, "Show", tabs)
        st.space("stretch")
        if table := workspace.train:
            if not workspace.uses_upload:
                again = partial(_use_again, table)
                st.button(text.literal(f"Use {table.name} again"), on_click=again)
            st.button("Remove the upload", on_click=_remove, key="data-remove")
    return shown


def _typing_box() -> None:
    """A box to type a table in. The text stays after it is used or refused, so that it can be corrected."""
    typed = _typed_table.widget(
        st.text_area, "Your table", placeholder=_TYPED_EXAMPLE, height=190, label_visibility="collapsed"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        used = st.button("Use this table", type="primary")
        st.caption(
            "Name the columns on the first line, with commas between, or paste cells from a spreadsheet. "
            "A column named **count** says how many cases each line stands for."
        )
    if used:
        with text.errors():
            if not typed.strip():
                raise PsddError("The box is empty. Type or paste a table in it first.")
            with work.uncached():
                _use_table({_TYPED_NAME: typed.encode()})
            st.rerun()


def _read(files: Mapping[str, bytes]) -> RawTable:
    [(name, content)] = files.items()
    return work.run_long("Reading", 60, table_from_bytes, content, name)


def _use_table(files: Mapping[str, bytes]) -> None:
    table = _read(files)
    work.run(Body.of, table)  # This refuses a file that is not a table, before the workspace changes.
    before = state.workspace()
    state.use(with_upload(before, table, work))
    if before.upload_is_gone and (
        missing := still_missing(before.upload_checksums, state.workspace().upload_checksums)
    ):
        text.notice(missing)
    elif before.uses_upload and before.test and not state.workspace().test:
        text.notice(f"The test file {before.test.name} was removed with the previous table.")


def _use_again(table: Upload) -> None:
    state.use(with_upload(state.workspace(), table.load(), work))


def _use_test_file(files: Mapping[str, bytes]) -> None:
    state.change(test=Upload(_read(files)))


def _remove() -> None:
    state.use(without_upload(state.workspace()))
