"""The picture that suits any formula or table: a line for each column, in the column's own words."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from psdd_core.drawing.layout import short_name
from psdd_core.drawing.shapes import Figure, box, line, part, text, text_width
from psdd_core.logic.columns import Column

Chances = Mapping[str, float]
"""For each variable in scope, how likely it is true. Exactly 0 or 1 means that it is forced."""

LEGEND = "Bold: forced. A bar: how likely. “+9”: more variables, with a tooth for each."
LINES = 4
MOST_IN_FULL = 120
_LINE, _COMB = 17, 15


def value_chances(column: Column, chances: Chances) -> list[float | None]:
    """For each of the column's values; None for one whose variable is out of scope."""
    found = ((chances.get(name), value) for name, value in column.literals)
    return [chance if chance is None or value else 1 - chance for chance, value in found]


def summary(column: Column, chances: Chances) -> tuple[str, str, float]:
    """What a line says on its left and right, and how much of its bar is filled. Forced is 1.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> summary(sky, {"sky_fog": 0, "sky_rain": 0.75, "sky_sun": 0.25}), summary(sky, {"sky_fog": 0})
    (('sky = rain', '75%', 0.75), ('sky ≠ fog', '', 1))
    >>> summary(Column.binary("A"), {"A": 0}), summary(Column.binary("A"), {"A": 0.5})
    (('¬A', '', 1), ('A', '50%', 0.5))
    """
    name = short_name(column.name, 16)
    found = zip(column.values, value_chances(column, chances), strict=True)
    known = {short_name(value, 16): chance for value, chance in found if chance is not None}
    if column.kind == "binary":
        chance = chances[column.name]
        return (
            (name if chance else f"¬{name}", "", 1) if chance in (0, 1) else (name, percent(chance), chance)
        )
    best = max(known, key=known.__getitem__)
    possible = [value for value, chance in known.items() if chance]
    if not possible:
        return f"{name} ≠ {best}", f"+{len(known) - 1}" if len(known) > 1 else "", 1
    if possible[1:] and np.ptp([known[value] for value in possible]) < 1e-9:
        how_many = (
            "any" if len(possible) == len(column.values) else f"{len(possible)} of {len(column.values)}"
        )
        return name, how_many, known[best]
    return _saying(name, best), "" if known[best] == 1 else percent(known[best]), known[best]


def percent(chance: float) -> str:
    """
    >>> [percent(chance) for chance in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def in_brief(columns: Sequence[Column], alike: Sequence[Chances], lines: int) -> list[Figure]:
    """The same columns in each figure: those that tell the figures apart, and then the least free."""
    scope = [column for column in columns if any(x in each for x in column.variables for each in alike)]
    named = scope
    if len(scope) > lines:
        telling = np.argsort([-_telling(column, alike) for column in scope], kind="stable")
        named = [scope[at] for at in sorted(telling[: lines - 1])]
    said = [[_summary_or_gap(column, chances) for column in named] for chances in alike]
    widths = [_width(*words) for figure in said for words in figure]
    width = ceil(max([96 if named is not scope else 36, *widths]))
    figures = []
    for chances, words in zip(alike, said, strict=True):
        body = "".join(_line(0, at * _LINE, width, *each) for at, each in enumerate(words))
        height = len(named) * _LINE
        if named is not scope:
            body += _comb(height + 2, width, list(chances.values()), len(scope) - len(named))
            height += _COMB + 3
        figures.append(Figure(width, max(height, _LINE), body))
    return figures


def in_full(columns: Sequence[Column], chances: Chances) -> Figure:
    """A line for each value in scope, and one for a binary variable. Short lines stand side by side."""
    entries = []
    for column in columns:
        values = zip(column.values, column.literals, value_chances(column, chances), strict=True)
        name = short_name(column.name, 16)
        for value, literal, chance in list(values)[column.kind == "binary" :]:
            if chance is not None:
                words = name if column.kind == "binary" else _saying(name, short_name(value, 16))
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
        body += text(0, (down + 0.5) * _LINE, f"+{more:,} more", "start")
    return Figure(abreast * (width + 6) - 6, max(1, down + (more > 0)) * _LINE, body)


def _saying(name: str, value: str) -> str:
    return f"{name} {value}" if value[:1] in "<>≤≥" else f"{name} = {value}"


def _summary_or_gap(column: Column, chances: Chances) -> tuple[str, str, float]:
    known = any(variable in chances for variable in column.variables)
    return summary(column, chances) if known else (short_name(column.name, 16), "?", 0)


def _telling(column: Column, alike: Sequence[Chances]) -> float:
    table = np.array([[chances.get(name, 0) for name in column.variables] for chances in alike])
    return round(float(4 * np.ptp(table, axis=0).max() + abs(table - 1 / len(column.values)).max()), 9)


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


def _comb(top: float, width: float, chances: Sequence[float], more: int) -> str:
    """A tooth as tall as each variable's chance; neighbours share one where they are too many."""
    words = f"+{more:,}"
    room = width - text_width(words) - 4
    groups = np.array_split(np.array(chances or [0]), max(1, min(len(chances), int(room))))
    step, foot = room / len(groups), top + _COMB
    teeth = "".join(
        f"M{(at + 0.5) * step:.1f} {foot}v{-_COMB * group.mean():.1f}" for at, group in enumerate(groups)
    )
    looks = (
        f'stroke="currentColor" stroke-linecap="butt" stroke-width="{min(6, 0.8 * step):.2f}" opacity=".6"'
    )
    base = line([(0, foot), (room, foot)], 0.5)
    return f'<path d="{teeth}" {looks}/>{base}{text(width, top + _COMB / 2, words, "end")}'
