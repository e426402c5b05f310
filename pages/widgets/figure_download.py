"""The dialog in which any figure on the screen is previewed, left partly blank, and downloaded."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.files import download
from psdd_core.drawing.export import PictureFormat
from psdd_core.drawing.layout import shorten
from psdd_core.files.columns import WHAT_IS_SAVED
from psdd_core.walkthroughs.printouts import Printout
from psdd_core.walkthroughs.stills import Blank

_BLANKS: dict[Blank, str] = {"weights": "Weights", "subs": "Subs", "highlights": "Highlights and tags"}
_PREVIEW_STYLE = """<style>
.st-key-figure-preview img { height: 44vh; object-fit: contain; background: white; border-radius: 0.4rem }
</style>"""

_opened = state.Kept[tuple[str, int] | None]("figure-dialog", None, lambda: state.visit().page)
"""The key of the widget whose dialog is open, and the step that the widget was showing."""
_chosen = state.Kept("figure-chosen", 0, lambda: _opened.value)
_blank = state.Kept[list[Blank]]("figure-blank", [], lambda: (_opened.value, _chosen.value))


def open_dialog(key: str, step: int = 0) -> None:
    """A callback that makes `dialog_if_open(key, …)` show the dialog, until the user closes it."""
    _opened.value = key, step


def dialog_if_open(
    key: str, printouts: Callable[[int], Sequence[Printout]], more_buttons: Callable[[], None]
) -> None:
    """`printouts` takes the step. `more_buttons` draws further downloads beside those of the figure."""
    if _opened.value and _opened.value[0] == key:
        with text.errors():
            _dialog(printouts(_opened.value[1]), more_buttons)


def format_buttons(printout: Printout, blank: Sequence[Blank] = ()) -> None:
    """Draw a download button for each kind of picture file."""
    for format in get_args(PictureFormat):
        make = partial(work.run, printout.file, format, blank)
        download(format.upper(), f"{printout.file_stem}.{format}", make, icon=":material/download:")


def _close() -> None:
    _opened.value = None


@st.dialog("Download a figure", width="large", on_dismiss=_close)
def _dialog(printouts: Sequence[Printout], more_buttons: Callable[[], None]) -> None:
    state.catch_up()
    titles = [text.literal(shorten(printout.title, 36)) for printout in printouts]
    with st.container(horizontal=True, gap="medium"):
        if len(printouts) > 1:
            _chosen.widget(
                st.pills, "Figure", range(len(titles)), format_func=titles.__getitem__, required=True
            )
        printout, blank = printouts[min(_chosen.value, len(printouts) - 1)], list[Blank]()
        if printout.blanks:
            options = printout.blanks
            blank = _blank.widget(
                st.pills, "Leave blank", options, selection_mode="multi", format_func=_BLANKS.get
            )
    st.html(_PREVIEW_STYLE)
    with st.container(key="figure-preview", horizontal_alignment="center"), text.errors():
        st.image(work.run(printout.file, "svg", blank).decode(), width="stretch")
    with st.container(horizontal=True):
        format_buttons(printout, blank)
        st.space("stretch")
        more_buttons()
    if state.workspace().private:
        st.caption(text.literal(WHAT_IS_SAVED))
