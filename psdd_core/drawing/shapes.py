"""Shapes for small SVG drawings. Users' text must go through `text` or `part`, which escape it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import starmap
from typing import NamedTuple

Point = tuple[float, float]

FONT = "Arial, Liberation Sans, DejaVu Sans, sans-serif"
"""Graphviz and browsers find the same metrics for these, so that text sits in the middle of its box."""
SMALLEST_FONT = 14
"""The least size of type in any drawing."""

_REMEMBERED = 4_096
"""The pictures of one circuit repeat the same few words and numbers."""
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Figure(NamedTuple):
    width: float
    height: float
    body: str
    """SVG, with the origin at the top left."""

    def placed(self, x: float, y: float) -> str:
        looks = f'fill="currentColor" font-family="{FONT}" font-size="{SMALLEST_FONT}" stroke-linecap="round"'
        return f'<g class="figure" transform="translate({x:.1f} {y:.1f})" {looks}>{self.body}</g>'


def printable(words: str) -> str:
    """Replace control characters, which would break the SVG."""
    return _UNPRINTABLE.sub("\ufffd", words)


@lru_cache(_REMEMBERED)
def text_width(words: str, size: float = SMALLEST_FONT) -> float:
    """An estimate that suffices for the widest of the fonts, since the reader's browser picks the font."""

    def ems(letter: str) -> float:
        if letter in "¬∧∨=≠<>≤≥→↔⊕⊤⊥":
            return 0.84
        if letter in "mwMW%@…⊞" or unicodedata.east_asian_width(letter) in "WF":
            return 0.95
        return 0.36 if letter in " fijlrtI.,:;'()-" else 0.72 if letter.isupper() else 0.63

    return size * sum(map(ems, words))


def text(x: float, y: float, words: str, anchor: str = "middle", **looks: object) -> str:
    """`y` is the middle of the line."""
    return _tag("text", escape(printable(words)), x=x, y=y + 5, text_anchor=anchor, **looks)


def caption(words: str) -> Figure:
    return Figure(text_width(words), 18, text(0, 9, words, "start"))


def line(points: Iterable[Point], width: float, **looks: object) -> str:
    return _tag("path", d=_path(points), fill="none", stroke="currentColor", stroke_width=width, **looks)


def polygon(points: Iterable[Point], **looks: object) -> str:
    return _tag("path", d=f"{_path(points)}Z", **looks)


def box(x: float, y: float, width: float, height: float, **looks: object) -> str:
    return _tag("rect", x=x, y=y, width=width, height=height, **looks)


def disc(x: float, y: float, radius: float, **looks: object) -> str:
    return _tag("circle", cx=x, cy=y, r=radius, **looks)


def part(variable: str, value: bool, title: str, body: str) -> str:
    """A clickable part of a picture. A click on it means that the variable has this value."""
    hint = _tag("title", escape(printable(title)))
    return _tag("g", hint + body, data_variable=variable, data_value=int(value), pointer_events="all")


def _path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.4g} {y:.4g}" for x, y in points)


def _tag(name: str, content: str = "", /, **attributes: object) -> str:
    written = "".join(starmap(_attribute, attributes.items()))
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


@lru_cache(_REMEMBERED)
def _attribute(key: str, value: object) -> str:
    written = f"{round(value, 2):g}" if isinstance(value, float | int) else escape(printable(str(value)))
    return f' {key.replace("_", "-")}="{written}"'
