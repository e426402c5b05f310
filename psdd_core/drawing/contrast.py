"""A chart that compares circuits. Each has a column with its size, its likelihood and its worlds."""

import math
import textwrap
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.contrast import NOTICEABLE, Contrast, changes
from psdd_core.drawing.layout import MUTED, short_name, shorten
from psdd_core.drawing.pictures import Picture, world_chances
from psdd_core.drawing.shapes import Figure, box, line, text, text_width
from psdd_core.figures import fixed, from_log, whole
from psdd_core.logic.expression import conjunction, literal
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.rows import Floats, Rows

LINE = 18
WORLDS_HEIGHT = 12 * LINE
LABEL_LETTERS = 30
WIDEST_GRID = 300
_NOTHING = Figure(0, 0, "")
_MARKS = {1: ("▲", "#1971c2"), 0: ("", "#868e96"), -1: ("▼", "#d9480f")}


class Contender(NamedTuple):
    """The heading of one circuit's column."""

    title: str
    note: str = ""
    """A second line. The column that has one is highlighted."""


def verdict(contrast: Contrast, which: int, subject: str, *, real: bool = True) -> str:
    """A sentence on how circuit `which` differs from the first. If it is not `real`, it says "would"."""

    def does(verb: str) -> str:
        return f"{verb}s" if real else f"would {verb}"

    more = contrast.sizes[which] - contrast.sizes[0]
    size = f"{does('add' if more > 0 else 'save')} {counted(abs(more), 'element')}"
    start = f"{subject} {size if more else does('keep') + ' the size'}"
    kind, logs = _compared(contrast)
    if logs.size and not changes(logs, 1e-9)[which].any():
        return f"{start}, and {does('leave')} every {kind} as likely as it was."
    if contrast.of_worlds and not changes(logs)[which].any():
        return f"{start}, and {does('leave')} every world nearly as likely as it was."
    if not contrast.row_logs.size or not math.isfinite(gain := contrast.gain(which)):
        return f"{start}."
    amount = fixed(abs(gain)) if abs(gain) >= 0.0005 else "under 0.001"
    doubt = "" if contrast.is_clear(which) else " (this may be chance)"
    return f"{start}, and {does('raise' if gain > 0 else 'lower')} the log-likelihood by {amount}{doubt}."


def contrast_chart(
    contrast: Contrast,
    contenders: Sequence[Contender],
    headline: str,
    first: Circuit,
    picture: Picture | None,
) -> Figure:
    """Worlds are named by the `first` circuit's variables. If that is long, they are drawn as a `picture`."""
    listed, header, labels = _worlds_to_list(contrast, first, picture)
    figures = _figures(contrast)
    left = 18 + max([text_width(name) for name in figures] + [label.width for label in labels])
    cells = [*(cell for row in figures.values() for cell in row), *(c.title for c in contenders)]
    column = max(290 / len(contenders), 12 + max(map(text_width, cells)), 96)
    width, starts = left + column * len(contenders), [left + column * i for i in range(len(contenders))]

    headlines = textwrap.wrap(headline, int(width / 9.2), break_on_hyphens=False)
    parts = [
        text(4, LINE * (i + 0.6), h, "start", font_size=15, font_weight=700) for i, h in enumerate(headlines)
    ]
    y = top = LINE * len(headlines) + 6.0
    for x, (title, note) in zip(starts, contenders, strict=True):
        parts += [
            text(x, y + 11, title, "start", font_weight=700),
            text(x, y + 27, note, "start", fill=MUTED),
        ]
    y += 2 * LINE + 2
    parts.append(_rule(y, width))
    for name, row in figures.items():
        # Where the chart is too wide for the screen, the player starts at its first node.
        parts.append(f'<g class="node">{text(4, y + 11, name, "start")}</g>')
        parts += [text(x, y + 11, cell, "start") for x, cell in zip(starts, row, strict=True)]
        y += LINE
    y = bottom = y + 4
    beside_header = left if header.width else 4
    parts += [_rule(y, width), header.placed(4, y + 3)]
    parts.append(text(beside_header, y + 12, _worlds_heading(contrast, listed), "start", fill=MUTED))
    y += LINE + 3
    logs, moved = contrast.case_logs[:, listed], changes(contrast.case_logs)[:, listed]
    lengths = np.exp(logs - logs.max(initial=-np.inf)) * max(column - 26 - _widest(logs), 12)
    for at, label in enumerate(labels):
        parts.append(label.placed(4, y))
        for i, x in enumerate(starts):
            parts.append(
                _bar(x, y + label.height / 2, lengths[i, at], lengths[0, at], logs[i, at], moved[i, at])
            )
        y = bottom = y + label.height + (4 if label.height > LINE else 0)
    taken = [x for x, contender in zip(starts, contenders, strict=True) if contender.note]
    behind = [
        box(x - 7, top, column - 2, bottom - top, rx=6, fill="#fff3bf", fill_opacity=0.6) for x in taken
    ]
    return Figure(width, y + 4, f'<g color="black" fill="black">{"".join(behind + parts)}</g>')


def chart_legend(first: str, contrast: Contrast) -> str:
    marks = f"▲ and ▼ mark a change of over {NOTICEABLE:.0%} from “{first}”."
    rows = counted(round(contrast.held_out.total), "held-out row")
    if not contrast.row_logs.size:
        return marks
    return f"{marks} The log-likelihood is the mean over {rows}, and higher is better."


def _figures(contrast: Contrast) -> dict[str, list[str]]:
    """The chart's rows of numbers, by their names."""
    others, sizes = range(1, len(contrast.sizes)), contrast.sizes
    rows = {
        "Elements": [whole(sizes[0]), *(_beside(whole(sizes[i]), sizes[i] - sizes[0], 0) for i in others)]
    }
    if contrast.row_logs.size:
        means = [fixed(contrast.held_out.mean(logs)) for logs in contrast.row_logs]
        gains = [_beside(means[i], contrast.gain(i), 3) if len(sizes) < 4 else means[i] for i in others]
        rows["Held-out log-likelihood"] = [means[0], *gains]
    kind, logs = _compared(contrast)
    if logs.size:
        moves = [f"▲ {whole(int((m > 0).sum()))}  ▼ {whole(int((m < 0).sum()))}" for m in changes(logs)[1:]]
        rows[f"{kind.title()}s that gain, lose"] = ["", *moves]
    return rows


def _compared(contrast: Contrast) -> tuple[str, Floats]:
    return ("world", contrast.case_logs) if contrast.of_worlds else ("row", contrast.row_logs)


def _beside(value: str, change: float, places: int) -> str:
    if not math.isfinite(change) or not round(change, places):
        return value
    return f"{value} ({'+' if change > 0 else ''}{fixed(change, places)})"


def _worlds_to_list(
    contrast: Contrast, first: Circuit, picture: Picture | None
) -> tuple[list[int], Figure, list[Figure]]:
    """Choose all the worlds if they fit, or else those that change most. Return them, a header and labels."""
    shift = np.ptp(np.exp(contrast.case_logs), axis=0) * changes(contrast.case_logs).any(axis=0)
    order = np.argsort(-shift.round(12), kind="stable")[: WORLDS_HEIGHT // LINE].tolist()
    rows = contrast.cases[order]
    header, *figures = _labels(rows, first, picture) if contrast.of_worlds else _pair_labels(rows, first)
    labels = dict(zip(order, figures, strict=True))
    room = max(3, int(WORLDS_HEIGHT / max((figure.height for figure in figures), default=LINE)))
    listed = (
        sorted(order)
        if contrast.of_worlds and len(shift) <= room
        else [at for at in order[: min(room, 8)] if shift[at]]
    )
    return listed, header if listed else _NOTHING, [labels[at] for at in listed]


def _labels(worlds: Rows, first: Circuit, picture: Picture | None) -> list[Figure]:
    """A header and a label for each world: 0s and 1s if they fit, and otherwise a picture or a formula."""
    names = [notation.label(name, first.columns) for name in first.variables]
    edges = [0, *accumulate(max(20, text_width(name) + 4) for name in names)]
    if edges[-1] <= WIDEST_GRID and names == list(first.variables):
        middles = [(start + end) / 2 for start, end in pairwise(edges)]
        rows = [names, *([str(value) for value in world] for world in worlds)]
        cells = [
            (
                text(x, LINE / 2, c, fill=MUTED if c == "0" else "black")
                for x, c in zip(middles, row, strict=True)
            )
            for row in rows
        ]
        return [Figure(edges[-1], LINE, "".join(row)) for row in cells]
    if picture:
        return [_NOTHING, *picture.small([world_chances(first.variables, world) for world in worlds])]
    literals = [list(map(literal, first.variables, map(bool, world))) for world in worlds]
    names = [notation.text(conjunction(world), first.columns) for world in literals]
    if max(map(len, names), default=0) > 3 * LABEL_LETTERS:
        true = [
            notation.text(conjunction(x for x in world if x.op == "var"), first.columns) for world in literals
        ]
        names = [f"only {shorten(name, 3 * LABEL_LETTERS)}" if name != "⊤" else "all false" for name in true]
    return [_NOTHING, *(_lines(_broken(name)) for name in names)]


def _pair_labels(pairs: Rows, first: Circuit) -> list[Figure]:
    names = [
        [notation.label(first.variables[x], first.columns) for x in np.flatnonzero(pair == 1)]
        for pair in pairs
    ]
    return [
        _NOTHING,
        *(_lines(_broken(" ∧ ".join(short_name(name, LABEL_LETTERS) for name in pair))) for pair in names),
    ]


def _broken(world: str) -> list[str]:
    """Break a world's formula into lines, between its values."""
    glued = ", ".join(value.replace(" ", "\u00a0") for value in world.split(" ∧ "))
    return textwrap.wrap(glued, LABEL_LETTERS, break_on_hyphens=False)


def _lines(lines: Sequence[str]) -> Figure:
    body = "".join(text(0, LINE / 2 + 16 * i, words, "start") for i, words in enumerate(lines))
    return Figure(max(map(text_width, lines)), LINE + 16 * (len(lines) - 1), body)


def _worlds_heading(contrast: Contrast, listed: Sequence[int]) -> str:
    count = len(contrast.cases)
    if not contrast.of_worlds:
        return "The pairs of values that change most" if listed else "The worlds are too many to list."
    if len(listed) == count:
        return "Each world's probability"
    if not listed:
        return f"None of the {whole(count)} worlds changes much."
    return f"The {len(listed)} of {whole(count)} worlds that change most"


def _widest(logs: Floats) -> float:
    return max((text_width(from_log(log, 2)) for log in logs.flat), default=0)


def _bar(x: float, y: float, length: float, before: float, log: float, change: float) -> str:
    """A tick marks where the first circuit's bar ends."""
    mark, colour = _MARKS[int(change)]
    tick = line([(x + before, y - 8), (x + before, y + 8)], 1.2) if change else ""
    caption = text(x + max(length, before) + 4, y, f"{from_log(log, 2)} {mark}", "start")
    return box(x, y - 6, float(length), 12, fill=colour) + tick + caption


def _rule(y: float, width: float) -> str:
    return line([(2, y), (width - 4, y)], 0.6, opacity=0.5)
