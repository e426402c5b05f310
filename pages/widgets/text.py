"""Users' words stay words, and ours are explained."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.widgets import exhibits
from psdd_core.errors import PsddError
from psdd_core.teaching.glossary import glossary

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit spots addresses, emoji and arrows even when they are escaped, unless an empty span divides them.
_SPOTTED = re.compile(r"(?<=:)(?=//|[\w+-]+:)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def literal(words: str) -> str:
    """Markdown that shows exactly these words."""
    return ":small[]".join(_PUNCTUATION.sub(r"\\\g<0>", piece) for piece in _SPOTTED.split(words))


def short(words: str) -> str:
    """Like `literal`, for a button with little room."""
    return literal(words if len(words) <= 24 else f"{words[:14]}…{words[-8:]}")


def notice(words: str) -> None:
    # On a page that runs out of sight, the words belong to the talk's moment.
    if not exhibits.record(PsddError(words)):
        st.toast(literal(words), icon=":material/warning:", duration="long")


def error(cause: PsddError) -> None:
    """Lines after the first keep their columns, so that a caret points at its place."""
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
    """The definition, for a widget's `help`."""
    return literal(glossary()[name])


def terms(*names: str) -> None:
    """A row of terms, each of which opens its definition."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Terms:", width="content")
        for name in names:
            st.popover(name, type="tertiary").markdown(term(name))
