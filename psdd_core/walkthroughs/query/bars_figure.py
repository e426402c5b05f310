"""The bars of the Answers view as a figure for print. On screen, assets/answers/columns.js draws them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.layout import MUTED, short_name
from psdd_core.drawing.page_layout import LINE, paragraph, side_by_side, stacked
from psdd_core.drawing.shapes import Figure, box, line, polygon, text, text_width
from psdd_core.experiments.frequencies import CountedRows
from psdd_core.logic.names import counted
from psdd_core.queries.evidence import Posterior
from psdd_core.walkthroughs.query.answers import Answers, ColumnBars, Histogram, ValueBar
from psdd_core.walkthroughs.query.answers import answers as answers_under
from psdd_core.walkthroughs.query.evidence import EnteredEvidence

_Look = Literal["", "given", "excluded", "impossible"]

_MOST_COLUMNS, _MOST_VALUES = 120, 24
_ROW, _GAP, _HISTOGRAM_HEIGHT = 24, 20, 64
_TRACK, _FILL, _GUESS, _GIVEN, _TABLE = "#f1f3f5", "#adc7ec", "#dbe6f6", "#1c63c9", "#d9540c"


def bars_figure(answers: Answers) -> Figure:
    """Draw the evidence, a group of bars for each column, and a key, arranged to fit a 16:9 slide."""
    columns, clicks = answers.columns[:_MOST_COLUMNS], dict(answers.clicks)
    evidence = [*(words for words, _ in answers.chips), *filter(None, [answers.typed])]
    shows_prior = bool(evidence and answers.probability)
    width = max(220, *map(_width_needed, columns))
    cards = [_card(column, _looks(column, clicks), width, shows_prior) for column in columns]
    body = min((_in_stacks(cards, count) for count in range(1, len(cards) + 1)), key=_side_of_slide)
    text_room = max(body.width, 480)
    notes = [*_key(columns, shows_prior), answers.support]
    if left_out := len(answers.columns) - len(columns):
        notes.append(f"{counted(left_out, 'more column')} did not fit.")
    heading = paragraph(_heading(evidence, answers.probability), text_room, bold=True, size=16)
    return stacked([heading, body, paragraph(" ".join(notes), text_room)], gap=10)


def model_bars_figure(model: Psdd, evidence: EnteredEvidence, table: CountedRows | None = None) -> Figure:
    return bars_figure(answers_under(Posterior(model), evidence, None, table))


def _heading(evidence: Sequence[str], probability: str) -> str:
    if not evidence:
        return "The probability of each value"
    given = " and ".join(evidence)
    if not probability:
        return f"The evidence {given} has probability 0, so these bars ignore it"
    return f"Given {given}, which has probability {probability}"


def _key(columns: Sequence[ColumnBars], shows_prior: bool) -> Iterator[str]:
    if any(bar.rows for column in columns for bar in column.bars):
        yield "An orange triangle marks a value's frequency in the table."
    if shows_prior:
        yield "A black tick marks a value's probability without the evidence."
    if any(column.is_guess for column in columns):
        yield "A pale bar has too few rows behind it."


def _in_stacks(cards: Sequence[Figure], count: int) -> Figure:
    """Arrange the cards in reading order, in at most `count` stacks of about equal height."""
    share, y = sum(card.height for card in cards) / count, 0.0
    stacks: list[list[Figure]] = [[] for _ in range(count)]
    for card in cards:
        stacks[int((y + card.height / 2) / share)].append(card)
        y += card.height
    return side_by_side([stacked(stack, 10) for stack in stacks if stack], _GAP)


def _side_of_slide(figure: Figure) -> float:
    """Return the width of the smallest 16:9 slide that holds the figure."""
    return max(figure.width, figure.height * 16 / 9)


def _looks(column: ColumnBars, clicks: Mapping[str, int]) -> list[_Look]:
    given = [clicks.get(bar.variable) == bar.truth for bar in column.bars]

    def look(bar: ValueBar, is_given: bool) -> _Look:
        if is_given:
            return "given"
        if any(given) or (len(given) > 2 and clicks.get(bar.variable) == 0):
            return "excluded"
        return "impossible" if bar.impossible else ""

    return list(map(look, column.bars, given))


def _width_needed(column: ColumnBars) -> float:
    labels = [] if column.histogram else [f"{short_name(bar.label, 32)}    impossible" for bar in column.bars]
    return max(map(text_width, labels), default=0)


def _card(column: ColumnBars, looks: Sequence[_Look], width: float, shows_prior: bool) -> Figure:
    parts = [paragraph(short_name(column.name, 60), width, bold=True)]
    if column.expected and "given" not in looks:
        parts.append(paragraph(f"expected {column.expected}", width))
    rows = sum(bar.rows for bar in column.bars)
    fill = _GUESS if column.is_guess else _FILL
    if column.histogram:
        return stacked([*parts, _histogram(column, column.histogram, looks, width, fill)], 2)
    likeliest = sorted(column.bars, key=lambda bar: -bar.probability)[:_MOST_VALUES]
    for bar, look in zip(column.bars, looks, strict=True):
        if bar in likeliest:
            parts.append(_bar(bar, look, width, fill, bar.rows / rows if rows else None, shows_prior))
    if left_out := len(column.bars) - len(likeliest):
        parts.append(paragraph(f"and {counted(left_out, 'less likely value')}", width))
    return stacked(parts, 2)


def _bar(
    bar: ValueBar, look: _Look, width: float, fill: str, frequency: float | None, shows_prior: bool
) -> Figure:
    body = box(0, 0, width, _ROW, rx=3, fill=_GIVEN if look == "given" else _TRACK)
    if look == "impossible":
        strokes = ([(x, _ROW), (x + 10, 0)] for x in range(0, int(width) - 10, 9))
        body += "".join(line(stroke, 1, opacity=0.13) for stroke in strokes)
    elif not look:
        body += box(0, 0, width * bar.probability, _ROW, rx=3, fill=fill)
        if shows_prior:
            body += box(bar.prior * (width - 2), _ROW - 6, 2, 6)
    if frequency is not None and (not look or (look == "impossible" and frequency)):
        body += _triangle(frequency * width, 0)
    colour = {"given": "white", "": "black"}.get(look, MUTED)
    figure = "" if look == "excluded" else look or bar.figure
    body += text(6, _ROW / 2, short_name(bar.label, 32), "start", fill=colour)
    return Figure(width, _ROW, body + text(width - 6, _ROW / 2, figure, "end", fill=colour))


def _histogram(
    column: ColumnBars, histogram: Histogram, looks: Sequence[_Look], width: float, fill: str
) -> Figure:
    """A bin's area is its probability."""
    rows, bins = sum(bar.rows for bar in column.bars), list(zip(column.bars, histogram.widths, strict=True))
    tallest = max(max(bar.probability, bar.rows / (rows or 1)) / share for bar, share in bins)
    body, x = box(0, 0, width, _HISTOGRAM_HEIGHT, fill=_TRACK), 0.0
    for (bar, share), look in zip(bins, looks, strict=True):
        wide, scale = width * share / sum(histogram.widths), (_HISTOGRAM_HEIGHT - 4) / tallest / share
        tall = bar.probability * scale
        body += box(
            x + 0.5, _HISTOGRAM_HEIGHT - tall, wide - 1, tall, fill=_GIVEN if look == "given" else fill
        )
        if rows and not look:
            body += _triangle(x + wide / 2, _HISTOGRAM_HEIGHT - bar.rows / rows * scale - 4, size=4)
        x += wide
    for position, label in histogram.ticks:
        half = text_width(label) / 2
        body += box(position * width, _HISTOGRAM_HEIGHT, 1, 3)
        body += text(min(max(position * width, half), width - half), _HISTOGRAM_HEIGHT + 11, label)
    return Figure(width, _HISTOGRAM_HEIGHT + LINE + 2, body)


def _triangle(x: float, top: float, size: float = 6) -> str:
    return polygon([(x - 0.7 * size, top), (x + 0.7 * size, top), (x, top + size)], fill=_TABLE)
