"""A model's distribution as a bar for each world, with forbidden worlds hatched and the data marked.

Where there are too many worlds for that, the bars show either the most frequent worlds, each over its
picture, or the joint distribution of a few columns. Single columns would not do: every fitted circuit gives
a column nearly its frequency in the data, so all circuits would look alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, product
from math import prod

import numpy as np

from psdd_core import figures
from psdd_core.circuit.fitting import uniform
from psdd_core.circuit.mixture import Psdd, by_structure
from psdd_core.drawing.layout import short_name, shorten
from psdd_core.drawing.listing import percent
from psdd_core.drawing.pictures import Picture, world_chances
from psdd_core.drawing.shapes import Figure, box, disc, line, printable, text, text_width
from psdd_core.learners.chow_liu import column_information, pair_counts
from psdd_core.learners.coding import ColumnCoding
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.worlds import located, value_cells, value_places
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from psdd_core.rows import MISSING, Bools, Cases, Floats, Rows

MODEL_COLOUR, DATA_COLOUR = "#3b78d8", "#e2590b"

_MOST_WORLDS, _MOST_COLUMNS = 32, 5
_PICTURED_WORLDS = 8
_COMPARED_VARIABLES, _COMPARED_ROWS = 200, 2_000
"""The columns to show are chosen from this much of a large table."""
_LINE, _PICTURE_HEIGHT, _PICTURE_GAP = 14, 72, 12
_FIGURE_WIDTH = text_width("50%")

_Located = tuple[Column, list[int]]
"""A column, and the positions of its variables in a row."""


@dataclass(frozen=True, eq=False)
class WorldBars:
    """Some worlds with their probabilities. A world here may give values to only some of the columns."""

    columns: tuple[Column, ...]
    values: Rows
    """For each world and column, the index of the column's value."""
    probabilities: Floats
    forbidden: Bools
    """For each world, whether the circuit's logic rules it out."""
    frequencies: Floats | None
    """Each world's share of the data, if there is any data."""
    subject: str
    """What one bar stands for, as a sentence."""
    pictures: tuple[Figure, ...] = ()

    @property
    def tallest(self) -> float:
        """The greatest probability or frequency."""
        marks = 0.0 if self.frequencies is None else self.frequencies.max()
        return float(max(self.probabilities.max(), marks)) or 1.0

    @property
    def legend(self) -> str:
        sentences = [self.subject]
        if self.frequencies is not None:
            sentences.append("Orange marks the data.")
        if self.forbidden.any():
            sentences.append("Hatched is impossible.")
        return " ".join(sentences)

    def figure(self, width: float = 640, height: float = 135, tallest: float = 0) -> Figure:
        """Draw the bars over a key to their worlds. To compare figures, give them the same `tallest`."""
        labels = [] if self.pictures else [_label(column, width) for column in self.columns]
        left = max(_FIGURE_WIDTH, *map(text_width, labels)) + 6 if labels else 0
        key_height = min(_PICTURE_HEIGHT, height / 2) if self.pictures else _LINE * len(labels)
        count = len(self.values)
        if self.pictures:
            count = min(count, max(3, int(width / (0.8 * self.pictures[0].width + _PICTURE_GAP))))
        slot, floor = min((width - left) / count, 110), height - key_height - 4
        has_figures, tallest = slot >= _FIGURE_WIDTH, max(tallest, self.tallest)
        scale = (floor - (_LINE + 3 if has_figures else _LINE / 2 + 2)) / tallest
        body = "".join(self._bar(at, left + at * slot, slot, floor, scale) for at in range(count))
        right = left + slot * count
        body += line([(left, floor), (right, floor)], 1, opacity=0.35)
        if not has_figures:  # Narrow bars have no room for their figures, so one grid line gives the scale.
            level = floor - tallest * scale
            body += line([(left, level), (right, level)], 1, opacity=0.15)
            body += text(left - 6, level, percent(tallest), "end", opacity=0.75)
        for at, label in enumerate(labels):
            y = floor + 4 + (at + 0.5) * _LINE
            body += text(left - 6, y, label, "end")
            body += "".join(_key_line(self.columns[at], self.values[:, at].tolist(), left, slot, y))
        for at, picture in enumerate(self.pictures[:count]):
            shrink = min((slot - _PICTURE_GAP) / picture.width, key_height / picture.height)
            x = left + (at + 0.5) * slot - shrink * picture.width / 2
            body += f'<g transform="translate({x:.1f} {floor + 4}) scale({shrink:.3f})">{picture.body}</g>'
        return Figure(right, height, body)

    def _bar(self, world: int, x: float, slot: float, floor: float, scale: float) -> str:
        chance, gap = float(self.probabilities[world]), slot / 8
        values = zip(self.columns, self.values[world].tolist(), strict=True)
        name = ", ".join(_assignment(column, value) for column, value in values)
        hint = f"{name}: {'impossible' if self.forbidden[world] else figures.probability(chance)}"
        body = box(x, 0, slot, floor, opacity=0)  # so that the tooltip shows over a low bar too
        if self.forbidden[world]:
            body += _hatching(x + gap / 2, _LINE - 4, slot - gap, floor - _LINE + 4)
        looks = {"data_key": name, "fill": MODEL_COLOUR}
        body += box(x + gap, floor - chance * scale, slot - 2 * gap, chance * scale, **looks)
        frequency = 0.0 if self.frequencies is None else float(self.frequencies[world])
        if frequency:
            body += box(
                x + gap / 3, floor - frequency * scale - 1.25, slot - gap / 1.5, 2.5, fill=DATA_COLOUR
            )
            hint += f", and {figures.probability(frequency)} of the data"
        if chance >= 0.005 and slot >= _FIGURE_WIDTH:
            fits_under_mark = (frequency - chance) * scale > _LINE + 4
            top = chance if fits_under_mark else max(chance, frequency)
            body += text(x + slot / 2, floor - top * scale - 9, f"{chance:.0%}", fill=MODEL_COLOUR)
        return f"<g><title>{escape(printable(hint))}</title>{body}</g>"


def world_bars(model: Psdd, data: Rows | Cases | None = None, picture: Picture | None = None) -> WorldBars:
    """The model's distribution. `data` has the model's variables, and `picture` is an example's own.

    Given data, the same worlds are shown for every model, so that the bars of two models can be compared.
    """
    cases = None if data is None or not Cases.of(data).total else Cases.of(data)
    every = list(located(model.variables, model.columns))
    if _fit(every):
        return _over_columns(model, cases, every, "A bar is a world's probability.")
    if picture and picture.artist and (pictured := _pictured(model, cases, every, picture)):
        return pictured
    chosen = _most_dependent(every, cases)
    subject = f"Each bar is a joint probability of {len(chosen)} of the {len(every):,} variables."
    return _over_columns(model, cases, chosen, subject if every[1:] else "Each bar is a value's probability.")


def _fit(columns: Sequence[_Located], most_columns: int = _MOST_COLUMNS) -> bool:
    return len(columns) <= most_columns and prod(len(each.values) for each, _ in columns) <= _MOST_WORLDS


def _most_dependent(every: Sequence[_Located], cases: Cases | None) -> list[_Located]:
    """Greedily choose a few columns with much mutual information, because circuits differ most on those."""
    small = [each for each in every if _fit([each])] or [min(every, key=lambda each: len(each[1]))]
    small = small[: max(1, int((np.cumsum([len(at) for _, at in small]) <= _COMPARED_VARIABLES).sum()))]
    information = np.zeros((len(small), len(small)))
    if cases and small[1:]:
        some = cases.at_most(_COMPARED_ROWS, np.random.default_rng(0))
        columns, positions = [column for column, _ in small], [x for _, at in small for x in at]
        coding = ColumnCoding.of([name for column in columns for name in column.variables], columns)
        information = column_information(pair_counts(some.rows[:, positions], some.counts), coding, 0.1)
        # Two columns that cannot be shown together are no reason to begin with either.
        information *= np.outer(coding.sizes, coding.sizes) <= _MOST_WORLDS
    chosen = [int(information.max(1).argmax())]
    while True:
        shown = [small[at] for at in sorted(chosen)]
        others = [at for at in range(len(small)) if at not in chosen and _fit([*shown, small[at]], 4)]
        if not others:
            return shown
        chosen.append(max(others, key=lambda at: information[at, chosen].sum()))


def _over_columns(model: Psdd, cases: Cases | None, chosen: Sequence[_Located], subject: str) -> WorldBars:
    # The first column's value changes least often along the bars, so columns with names to print go first.
    chosen = sorted(chosen, key=lambda each: (len(each[0].values) == 2, each[0].kind == "number"))
    values = np.array(list(product(*(range(len(column.values)) for column, _ in chosen))))
    worlds = np.full((len(values), len(model.variables)), MISSING, np.int8)
    for (column, at), own in zip(chosen, values.T, strict=True):
        worlds[:, at] = value_cells(column)[own]
    return _measured(model, cases, chosen, worlds, subject)


def _pictured(
    model: Psdd, cases: Cases | None, every: Sequence[_Located], picture: Picture
) -> WorldBars | None:
    """The most frequent worlds of the data, or the likeliest if there is no data. None if no row is whole."""
    if cases is None:
        worlds, which = top_worlds(Posterior(model), _PICTURED_WORLDS).rows, "likeliest worlds"
    else:
        whole = cases.take((cases.rows != MISSING).all(1))
        worlds, kinds = np.unique(whole.rows, axis=0, return_inverse=True)
        order = np.argsort(-np.bincount(kinds.ravel(), whole.weights), kind="stable")
        worlds, which = worlds[order[:_PICTURED_WORLDS]], "most frequent worlds"
    if not len(worlds):
        return None
    pictures = picture.small([world_chances(model.variables, world) for world in worlds])
    subject = f"The bars are the probabilities of the {which}."
    return _measured(model, cases, every, worlds, subject, tuple(pictures))


def _measured(
    model: Psdd,
    cases: Cases | None,
    columns: Sequence[_Located],
    worlds: Rows,
    subject: str,
    pictures: tuple[Figure, ...] = (),
) -> WorldBars:
    def values_in(rows: Rows) -> Rows:
        return np.stack([value_places(column, rows[:, at]) for column, at in columns], axis=1)

    values, frequencies = values_in(worlds), None
    if cases:
        seen = values_in(cases.rows)
        if known := cases.sum((seen != MISSING).all(1)):
            frequencies = np.array([cases.sum((seen == world).all(1)) / known for world in values])
    # A weight of 0 does not make a world impossible, so the logic is read with equal weights.
    logics = [uniform(group[0][0]).log_likelihoods(worlds) for group in by_structure(model)]
    forbidden, probabilities = np.asarray(np.isneginf(logics).all(0)), np.exp(model.log_likelihoods(worlds))
    shown = tuple(column for column, _ in columns)
    return WorldBars(shown, values, probabilities, forbidden, frequencies, subject, pictures)


def _assignment(column: Column, value: int) -> str:
    if column.kind == "binary":
        return column.name if value else f"¬{column.name}"
    return f"{column.name} = {column.values[value]}"


def _label(column: Column, width: float) -> str:
    """What stands before the column's line of the key. A column with two values is named by its second."""
    return short_name(_assignment(column, 1) if len(column.values) == 2 else column.name, int(width / 28))


def _key_line(column: Column, values: Sequence[int], left: float, slot: float, y: float) -> Iterator[str]:
    """Show the column's value in each world.

    Two values are shown as dots, which are dark where the label is true. More values are named, except that
    numbers with no room for their names become steps that rise with the number.
    """
    if len(column.values) == 2:
        for at, value in enumerate(values):
            yield disc(left + (at + 0.5) * slot, y, min(4, slot / 2.6), opacity=0.85 if value else 0.14)
        return
    runs = [(value, slot * len(list(run))) for value, run in groupby(values)]
    as_steps = column.kind == "number" and max(map(text_width, column.values)) > runs[0][1] - 2
    for value, span in runs:
        if as_steps:
            rise = (_LINE - 2) * (value + 1) / len(column.values)
            yield box(left + 0.5, y + _LINE / 2 - 1 - rise, span - 1, rise, opacity=0.45)
        else:
            yield box(left + 1, y - _LINE / 2 + 0.5, span - 2, _LINE - 1, rx=3, opacity=0.1)
            yield text(left + span / 2, y, _cut_to(column.values[value], span - 1))
        left += span


def _cut_to(name: str, width: float) -> str:
    shorter = [shorten(name, length) for length in range(30, 2, -1)]
    return next((each for each in [*shorter, name[:1]] if text_width(each) <= width), "")


def _hatching(x: float, y: float, width: float, height: float) -> str:
    """Diagonal strokes that fill a box. An SVG pattern would need an id, which figures on one page share."""
    strokes = (
        [
            (x + max(0, reach - height), y + min(reach, height)),
            (x + min(reach, width), y + max(0, reach - width)),
        ]
        for reach in range(4, int(width + height), 7)
    )
    return "".join(line(stroke, 1, opacity=0.3) for stroke in strokes)
