"""Labelled bars as an HTML list. Unlike a plot, a list wraps long labels and suits a screen reader."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from pages.widgets import exhibits
from psdd_core.assets import ASSETS
from psdd_core.walkthroughs.query.why import BarLine, BarList


def bar_list(lines: Sequence[BarLine], most: int, title: str, arrows: bool = False) -> None:
    """Show the first `most` lines. With `arrows`, each bar points from its start to its end.

    The page writes its own heading. `title` is the heading that a talk gives the list.
    """
    exhibits.record(BarList(lines[:most], title))
    items = "".join(map(_item, lines[:most]))
    st.html(ASSETS / "answers/bar-list.css")
    st.html(f'<ul class="{"bar-list arrows" if arrows else "bar-list"}">{items}</ul>')
    if len(lines) > most:
        st.caption(f"These are the largest {most} of {len(lines):,}.")


def _item(line: BarLine) -> str:
    position = f"left: {min(line.start, line.end):.2%}; width: {abs(line.end - line.start):.2%}"
    bar = f'<i class="{"falls" if line.end < line.start else "rises"}" style="{position}"></i>'
    label, figure = f'<span class="label">{escape(line.label)}</span>', escape(line.figure)
    return f'<li>{label}<span class="track">{bar}</span><span class="figure">{figure}</span></li>'
