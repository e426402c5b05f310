"""The picture that suits any formula or table: a line for each column, in the column's own words."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from psdd_core.drawing.layout import short_name
from psdd_core.drawing.names import literal_text
from psdd_core.drawing.shapes import Figure, box, line, part, text, text_width
from psdd_core.logic.columns.column import Column

Chances = Mapping[str, float]
"""For each variable in scope, how likely it is true. Exactly 0 or 1 means that it is forced."""
Line = tuple[str, str, float]
"""What it says on its left and right, and how much of its bar is filled. Forced is 1."""

LEGEND = "Bold: forced. A bar: how likely. “+9”: more variables, with a tooth for each."
LINES = 4
MOST_IN_FULL = 120
_LINE, _COMB = 17, 15


def value_chances(column: Column, chances: Chances) -> list[float | None]:
    """For each of the column's values; None for one whose variable is out of scope."""
    found = ((chances.get(name), value) for name, value in column.literals)
    return [chance if chance is None or value else 1 - chance for chance, value in found]


def summary(column: Column, chances: Chances) -> Line:
    """A column in one line.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> summary(sky, {"sky_fog": 0, "sky_rain": 0.75, "sky_sun": 0.25}), summary(sky, {"sky_fog": 0})
    (('sky = rain', '75%', 0.75), ('sky ≠ fog', '', 1))
    >>> summary(Column.binary("A"), {"A": 0}), summary(Column.binary("A"), {"A": 0.5})
    (('¬A', '', 1), ('A', '50%', 0.5))
    """
    known = {at: chance for at, chance in enumerate(value_chances(column, chances)) if chance is not None}
    best = max(known, key=known.__getitem__)
    possible = [chance for chance in known.values() if chance]
    if not possible:
        said = literal_text(column.variables[best], False, [column])
        return said, f"+{len(known) - 1}" if len(known) > 1 else "", 1
    if column.kind == "binary" and possible[1:]:
        return _value_line(column, 1, chances[column.name])
    if possible[1:] and np.ptp(possible) < 1e-9:
        every = len(possible) == len(column.values)
        return (
            short_name(column.name),
            "any" if every else f"{len(possible)} of {len(column.values)}",
            known[best],
        )
    return _value_line(column, best, known[best])


def _value_line(column: Column, place: int, chance: float) -> Line:
    return literal_text(*column.literals[place], [column]), "" if chance == 1 else percent(chance), chance


def _likeliest_values(column: Column, chances: Chances, lines: int) -> list[Line]:
    """For a column that has a picture to itself."""
    found = [(at, chance) for at, chance in enumerate(value_chances(column, chances)) if chance]
    said = [_value_line(column, *each) for each in sorted(found, key=lambda each: -round(each[1], 9))]
    if len(said) > lines:
        rest = min(sum(chance for _, _, chance in said[lines - 1 :]), 0.999)
        said[lines - 1 :] = [(f"{len(said) - lines + 1} other values", percent(rest), rest)]
    return said or [summary(column, chances)]


def percent(chance: float) -> str:
    """
    >>> [percent(chance) for chance in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def in_brief(columns: Sequence[Column], alike: Sequence[Chances], lines: int) -> list[Figure]:
    """The same columns in each figure: those that tell the figures apart, and then the least free."""
    known = set().union(*alike)
    scope = [column for column in columns if not known.isdisjoint(column.variables)]
    named = scope
    if len(scope) > lines:
        telling = np.argsort([-_telling(column, alike) for column in scope], kind="stable")
        named = [scope[at] for at in sorted(telling[: lines - 1])]
    said = [[_summary_or_gap(column, chances) for column in named] for chances in alike]
    if len(scope) == 1 and scope[0].variables[1:]:
        said = [_likeliest_values(scope[0], chances, lines) for chances in alike]
    widths = [_width(*words) for figure in said for words in figure]
    width = ceil(max([96 if named is not scope else 36, *widths]))
    figures = []
    for chances, words in zip(alike, said, strict=True):
        body = "".join(_line(0, at * _LINE, width, *each) for at, each in enumerate(words))
        height = len(words) * _LINE
        if named is not scope:
            body += _comb(height + 2, width, list(chances.values()), len(scope) - len(named))
            height += _COMB + 3
        figures.append(Figure(width, max(height, _LINE), body))
    return figures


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
        body += text(0, (down + 0.5) * _LINE, f"+{more:,} more", "start")
    return Figure(abreast * (width + 6) - 6, max(1, down + (more > 0)) * _LINE, body)


def _summary_or_gap(column: Column, chances: Chances) -> Line:
    known = any(variable in chances for variable in column.variables)
    return summary(column, chances) if known else (short_name(column.name), "?", 0)


def _telling(column: Column, alike: Sequence[Chances]) -> float:
    found = [[chances.get(name, 0) for chances in alike] for name in column.variables]
    apart, even = max(max(each) - min(each) for each in found), 1 / len(column.values)
    return round(4 * apart + max(max(max(each) - even, even - min(each)) for each in found), 9)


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
    values = np.array(chances or [0])
    cuts = np.linspace(0, len(values), 1 + min(len(values), int(room))).astype(int)
    heights = (_COMB * np.add.reduceat(values, cuts[:-1]) / np.diff(cuts)).tolist()
    step, foot = room / len(heights), top + _COMB
    teeth = "".join(f"M{(at + 0.5) * step:.1f} {foot}v-{height:.1f}" for at, height in enumerate(heights))
    looks = (
        f'stroke="currentColor" stroke-linecap="butt" stroke-width="{min(6, 0.8 * step):.2f}" opacity=".6"'
    )
    base = line([(0, foot), (room, foot)], 0.5)
    return f'<path d="{teeth}" {looks}/>{base}{text(width, top + _COMB / 2, words, "end")}'
