"""Worlds of the structured examples as pictures, drawn in the colour of the text around them."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from math import cos, sin, tau

from psdd_core.rows import Rows

World = set[str]
"""The names of the true variables."""

_SEGMENTS = (
    (4, 0, 26, 0),
    (30, 4, 30, 26),
    (30, 34, 30, 56),
    (4, 60, 26, 60),
    (0, 34, 0, 56),
    (0, 4, 0, 26),
    (4, 30, 26, 30),
)


def _line(x1: float, y1: float, x2: float, y2: float, lit: bool) -> str:
    style = 'stroke-width="6"' if lit else 'stroke-width="1" opacity=".35"'
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="currentColor" stroke-linecap="round" {style}/>'


def _text(x: float, y: float, text: str, size: int = 14) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" text-anchor="middle">{text}</text>'


def _box(x: float, y: float, width: float, height: float, filled: bool, radius: float = 3) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width}" height="{height}" rx="{radius}" '
        f'stroke="currentColor" fill-opacity=".15" opacity="{1 if filled else 0.2}"/>'
    )


def _digit(world: World) -> Iterator[str]:
    for left, prefix, label in ((9, "S", "meant"), (61, "O", "shown")):
        for number, (x1, y1, x2, y2) in enumerate(_SEGMENTS, 1):
            yield _line(left + x1, 10 + y1, left + x2, 10 + y2, f"{prefix}{number}" in world)
        yield _text(left + 15, 92, label)


def _ranking(world: World) -> Iterator[str]:
    for place in range(1, 5):
        middle, top = 24 * place - 10, 28 + 12 * place
        yield _box(middle - 11, top, 22, 96 - top, True)
        runners = [runner for runner in "ABCD" if f"{runner}{place}" in world]
        size = 20 if len(runners) < 3 else 11
        for height, runner in enumerate(runners):
            yield _text(middle, top - 4 - 0.85 * size * height, runner, size)
        yield _text(middle, 90, str(place))


def _path(world: World) -> Iterator[str]:
    for street in range(12):
        x, y = 8 + 28 * (street % 3), 8 + 28 * (street // 3)
        yield _line(x, y, x + 28, y, f"E{street + 1}" in world)
        x, y = 8 + 28 * (street % 4), 8 + 28 * (street // 4)
        yield _line(x, y, x, y + 28, f"S{street + 1}" in world)


def _pizza(world: World) -> Iterator[str]:
    yield '<circle cx="50" cy="50" r="48" fill="none" stroke="currentColor"/>'
    for topping in range(8):
        x, y = 50 + 32 * sin(tau * topping / 8), 50 - 32 * cos(tau * topping / 8)
        yield _box(x - 11, y - 11, 22, 22, chosen := f"T{topping + 1}" in world, radius=11)
        yield _text(x, y + 5, str(topping + 1) if chosen else "")


def _timetable(world: World) -> Iterator[str]:
    for place, course in enumerate("LKPA"):
        x, y = 8 + 44 * (place % 2), 8 + 44 * (place // 2)
        yield _box(x, y, 40, 40, course in world)
        yield _text(x + 20, y + 28, course if course in world else "", 24)


def _names(prefixes: str, count: int) -> frozenset[str]:
    return frozenset(f"{prefix}{number}" for prefix in prefixes for number in range(1, count + 1))


_ARTISTS: dict[frozenset[str], Callable[[World], Iterator[str]]] = {
    _names("SO", 7): _digit,
    _names("ABCD", 4): _ranking,
    _names("ES", 12): _path,
    _names("T", 8): _pizza,
    frozenset("LKPA"): _timetable,
}


def pictures(variables: Sequence[str], rows: Rows, captions: Sequence[str] | None = None) -> str | None:
    """One block of HTML with a figure for each row, or None if these are no example's variables."""
    if not (artist := _ARTISTS.get(frozenset(variables))):
        return None
    figures = []
    for row, caption in zip(rows, captions or [""] * len(rows), strict=True):
        true = [name for name, value in zip(variables, row, strict=True) if value == 1]
        figures.append(
            '<figure style="margin:0;text-align:center">'
            f'<svg viewBox="0 0 100 100" style="width:max(76px,5.6vw)" fill="currentColor" role="img" '
            f'aria-label="True: {", ".join(true) or "nothing"}">{"".join(artist(set(true)))}</svg>'
            f'<figcaption style="font-size:.875rem">{escape(caption)}</figcaption></figure>'
        )
    return (
        f'<div style="display:flex;flex-wrap:wrap;gap:.5rem 1rem;margin-bottom:1rem">{"".join(figures)}</div>'
    )
