"""Shows errors, notices and glossary terms, and escapes users' text so that it is never read as Markdown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.widgets import exhibits
from psdd_core.errors import PsddError
from psdd_core.teaching.glossary import glossary

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns addresses, emoji codes and arrows into links and symbols even when they are escaped. An
# empty span at each of these positions prevents that.
_SPOTTED = re.compile(r"(?<=:)(?=//|[\w+-]+:)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def literal(words: str) -> str:
    """Markdown that shows exactly these words."""
    return ":small[]".join(_PUNCTUATION.sub(r"\\\g<0>", piece) for piece in _SPOTTED.split(words))


def short(words: str) -> str:
    """Like `literal`, for a button with little room."""
    return literal(words if len(words) <= 24 else f"{words[:14]}…{words[-8:]}")


def notice(words: str) -> None:
    """Show a warning in a toast. If the page is being recorded for a talk, the talk shows it instead."""
    if not exhibits.record(PsddError(words)):
        st.toast(literal(words), icon=":material/warning:", duration="long")


def error(cause: PsddError) -> None:
    """Show an error. Lines after the first are set as code, so that a caret stands under the mistake."""
    exhibits.record(cause)
    first, _, rest = str(cause).partition("\n")
    block = "".join(f"\n    {line}" for line in rest.splitlines())
    st.error(f"{literal(first)}\n{block}", icon=":material/error:")


@contextmanager
def errors() -> Iterator[None]:
    """Show a user's mistake in place, and carry on after the block."""
    try:
        yield
    except PsddError as cause:
        error(cause)


def term(name: str) -> str:
    """The glossary's definition of a term, for a widget's `help`."""
    return literal(glossary()[name])


def terms(*names: str) -> None:
    """A row of terms, each of which opens its definition."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Terms:", width="content")
        for name in names:
            st.popover(name, type="tertiary").markdown(term(name))
