"""The picture that suits any formula or table: a line for each column, with its value or its probability."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from psdd_core.drawing.chances import Chances as Chances
from psdd_core.drawing.layout import short_name
from psdd_core.drawing.names import literal_text
from psdd_core.drawing.shapes import Figure, box, part, text, text_width
from psdd_core.logic.columns.column import Column

Line = tuple[str, str, float]
"""The texts on the left and on the right, and the share of the line's bar that is filled."""

LEGEND = "A bar shows a value's probability at this node. A bold value is certain."
LINES = 4
"""How many lines a small picture has by default."""
MOST_IN_FULL = 120
_LINE = 17


def value_chances(column: Column, chances: Chances) -> list[float | None]:
    """The probability of each of the column's values. None for a value whose variable is out of scope."""
    found = ((chances.get(name), value) for name, value in column.literals)
    return [chance if chance is None or value else 1 - chance for chance, value in found]


def percent(chance: float) -> str:
    """
    >>> [percent(chance) for chance in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def in_brief(columns: Sequence[Column], worlds: Sequence[Chances], lines: int) -> list[Figure]:
    """A small picture of each world. If the columns are too many, those that tell the worlds apart stay."""
    known = set().union(*worlds)
    scope = [column for column in columns if not known.isdisjoint(column.variables)]
    named, rest = scope, list[Line]()
    if len(scope) > lines:
        ranked = np.argsort([-_variety(column, worlds) for column in scope], kind="stable")
        named = [scope[at] for at in sorted(ranked[: lines - 1])]
        rest = [(f"and {len(scope) - len(named):,} more", "", 0)]
    listings = [[*(_likeliest_value(column, world) for column in named), *rest] for world in worlds]
    width = ceil(max([36, *(_width(*each) for listing in listings for each in listing)]))
    return [
        Figure(
            width,
            max(1, len(listing)) * _LINE,
            "".join(_line(0, at * _LINE, width, *each) for at, each in enumerate(listing)),
        )
        for listing in listings
    ]


def in_full(columns: Sequence[Column], chances: Chances) -> Figure:
    """A line for each value in scope, and one for a binary variable. Short lines stand side by side."""
    entries = []
    for column in columns:
        values = zip(column.literals, value_chances(column, chances), strict=True)
        for literal, chance in list(values)[column.kind == "binary" :]:
            if chance is not None:
                words = literal_text(*literal, [column])
                share = "no" if chance == 0 else "yes" if chance == 1 else percent(chance)
                entries.append((literal, words, share, chance))
    entries, more = entries[:MOST_IN_FULL], len(entries) - MOST_IN_FULL
    width = ceil(max([36, *(_width(*entry[1:]) for entry in entries)]))
    abreast = max(1, min(290 // (width + 6), ceil(len(entries) / 6)))
    down = ceil(len(entries) / abreast)
    body = "".join(
        part(*literal, words, _line(at // down * (width + 6), at % down * _LINE, width, words, share, chance))
        for at, (literal, words, share, chance) in enumerate(entries)
    )
    if more > 0:
        body += text(0, (down + 0.5) * _LINE, f"and {more:,} more", "start")
    return Figure(abreast * (width + 6) - 6, max(1, down + (more > 0)) * _LINE, body)


def _likeliest_value(column: Column, chances: Chances) -> Line:
    """
    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> _likeliest_value(sky, {"sky_fog": 0, "sky_rain": 0.75, "sky_sun": 0.25}), _likeliest_value(sky, {})
    (('sky = rain', '75%', 0.75), ('sky', '?', 0))
    """
    possible = {at: chance for at, chance in enumerate(value_chances(column, chances)) if chance}
    if not possible:
        return short_name(column.name), "?", 0
    best = max(possible, key=possible.__getitem__)
    chance = possible[best]
    return literal_text(*column.literals[best], [column]), "" if chance == 1 else percent(chance), chance


def _variety(column: Column, worlds: Sequence[Chances]) -> float:
    """Greater for a column that differs between the worlds, and then for one that is far from uniform."""
    found = [[chances.get(name, 0) for chances in worlds] for name in column.variables]
    spread, uniform = max(max(each) - min(each) for each in found), 1 / len(column.values)
    return round(4 * spread + max(max(max(each) - uniform, uniform - min(each)) for each in found), 9)


def _width(left: str, right: str, filled: float) -> float:
    return text_width(f"{left}  {right}" if right else left) * (1.12 if filled == 1 else 1) + 8


def _line(x: float, y: float, width: float, left: str, right: str, filled: float) -> str:
    weight = {"font_weight": "bold"} if filled == 1 else {}
    return (
        box(x, y + 0.5, width, _LINE - 1, rx=2, opacity=0.06)
        + box(x, y + 0.5, width * filled, _LINE - 1, rx=2, opacity=0.2)
        + text(x + 3, y + _LINE / 2, left, "start", **weight)
        + (text(x + width - 3, y + _LINE / 2, right, "end", **weight) if right else "")
    )
