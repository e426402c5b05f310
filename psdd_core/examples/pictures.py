"""The examples' own pictures. Darker or thicker means likelier, and a ring or solid line means certain."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from math import cos, sin, tau

from psdd_core.drawing.listing import Chances, percent
from psdd_core.drawing.pictures import Picture
from psdd_core.drawing.shapes import Figure, Point, box, disc, line, part, polygon, text
from psdd_core.examples import generators
from psdd_core.examples.generators import BLOCKS, RUNNERS, street

_OUTLINE = {"fill": "none", "stroke": "currentColor"}


def _stroke(chances: Chances, name: str, ends: Sequence[Point], widest: float, large: bool) -> str:
    """A street or a display's segment, as a line whose width shows its probability."""
    chance = chances.get(name)
    if chance is None:
        drawn = line(ends, 1, stroke_dasharray="0.1 4", opacity=0.55)
    elif chance == 0:
        drawn = line(ends, 0.5, opacity=0.3)
    else:
        drawn = line(ends, widest) if chance == 1 else line(ends, 1.8 + (widest - 2) * chance, opacity=0.42)
    return line(ends, 2 * widest, opacity=0) + drawn if large else drawn


def _token(chances: Chances, name: str, x: float, y: float, words: str, radius: float, large: bool) -> str:
    """A letter on a disc as dark as its chance: ringed if forced, and struck out if ruled out."""
    chance = chances.get(name)
    if chance is None:
        drawn = disc(x, y, 1, opacity=0.5)
    elif chance == 0:
        strike = line([(x - 6, y + 5), (x + 6, y - 5)], 1, opacity=0.45)
        drawn = text(x, y, words, opacity=0.35) + strike
    elif chance == 1:
        ring = disc(x, y, radius, fill_opacity=0.18, stroke="currentColor", stroke_width=1.6)
        drawn = ring + text(x, y, words, font_weight="bold")
    else:
        drawn = disc(x, y, 0.82 * radius, opacity=0.36 * chance) + text(
            x, y, words, opacity=0.6 + 0.4 * chance
        )
    return _clickable(chances, name, disc(x, y, radius, opacity=0) + drawn) if large else drawn


def _clickable(chances: Chances, name: str, drawn: str, words: str = "", value: bool = True) -> str:
    chance = f": {percent(chances[name])}" if name in chances else ""
    return part(name, value, (words or name) + chance, drawn)


def _streets(chances: Chances, large: bool) -> Figure:
    block, edge, widest = (72, 22, 11) if large else (23, 6, 6)
    body = []
    for row, column, (way, east, south) in product(
        range(BLOCKS + 1), range(BLOCKS + 1), (("E", 1, 0), ("S", 0, 1))
    ):
        if column + east <= BLOCKS and row + south <= BLOCKS:
            x, y, name = edge + block * column, edge + block * row, street(way, row, column)
            drawn = _stroke(chances, name, [(x, y), (x + block * east, y + block * south)], widest, large)
            body.append(
                _clickable(chances, name, drawn, value=False) if large else drawn
            )  # a click closes it
            if large and east:
                body.append(text(x + block / 2, y - 14, name, opacity=0.75))
            elif large:
                body.append(text(x + 8, y + block / 2, name, "start", opacity=0.75))
    far = edge + block * BLOCKS
    ends = disc(edge, edge, 0.7 * widest) + disc(far, far, 0.8 * widest, stroke_width=1.5, **_OUTLINE)
    return Figure(far + (38 if large else edge), far + (12 if large else edge), "".join(body) + ends)


def _digits(chances: Chances, large: bool, left_caption: str = "meant") -> Figure:
    side, gap, widest = (84, 11, 13) if large else (29, 5, 6)
    corners = [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2), (0, 1), (0, 0)]
    segments = [*pairwise(corners), ((0, 1), (1, 1))]
    digits = [("S", left_caption), ("O", "shown")]
    digits = [digit for digit in digits if large or any(name[0] == digit[0] for name in chances)] or digits
    body, pitch = [], side + (60 if large else 23)
    for at, (prefix, words) in enumerate(digits):
        left, top = at * pitch + (pitch - side) / 2, widest / 2 + 1
        for number, ((x1, y1), (x2, y2)) in enumerate(segments, 1):
            dx, dy, name = gap * (x2 - x1), gap * (y2 - y1), f"{prefix}{number}"
            ends = [
                (left + side * x1 + dx, top + side * y1 + dy),
                (left + side * x2 - dx, top + side * y2 - dy),
            ]
            drawn = _stroke(chances, name, ends, widest, large)
            body.append(_clickable(chances, name, drawn) if large else drawn)
            if large:
                x, y = left + side * (x1 + x2) / 2, top + side * (y1 + y2) / 2
                x, y = (x, y + (-17 if y1 == 2 else 17)) if dx else (x + (-20 if x1 else 20), y)
                body.append(text(x, y, name, opacity=0.75))
        body.append(text(left + side / 2, 2 * side + widest + 9, words))
    return Figure(pitch * len(digits), 2 * side + widest + 18, "".join(body))


def _podium(chances: Chances, large: bool) -> Figure:
    """Over each step stand the runners who may take it. A large picture shows every runner."""
    wide, tall, radius = (58, 36, 16) if large else (23, 16, 10)
    places = range(1, len(RUNNERS) + 1)
    any_possible = any(chances.values())
    height, rise, body = 4 * tall + (56 if large else 19), 9 if large else 4, []
    for place in places:
        left, top = wide * (place - 1) + 1, height - 16 - rise * (len(places) - place)
        body.append(
            box(left, top, wide, height - top - 0.5, fill_opacity=0.1, stroke="currentColor", opacity=0.6)
        )
        body.append(text(left + wide / 2, height - 8.5, str(place)))
        runners = [
            runner
            for runner in RUNNERS
            if large
            or chances.get(f"{runner}{place}")
            or (f"{runner}{place}" in chances and not any_possible)
        ]
        pitch = tall if large else min(20, (top - 2) / max(1, len(runners)))
        for level, runner in enumerate(reversed(runners)):
            y = top - 1 - pitch * (level + 0.5)
            body.append(_token(chances, f"{runner}{place}", left + wide / 2, y, runner, radius, large))
    return Figure(wide * len(places) + 2, height, "".join(body))


def _pizza(chances: Chances, large: bool) -> Figure:
    radius, topping = (110, 25) if large else (41, 10)
    body = disc(radius + 1, radius + 1, radius, opacity=0.6, **_OUTLINE)
    for at in range(8):
        x, y = (radius + 1 + 0.7 * radius * turn(tau * (at - 1.5) / 8) for turn in (cos, sin))
        body += _token(chances, f"T{at + 1}", x, y, f"T{at + 1}" if large else str(at + 1), topping, large)
    return Figure(2 * radius + 2, 2 * radius + 2, body)


def _timetable(chances: Chances, large: bool) -> Figure:
    side, body = 80 if large else 34, ""
    for at, course in enumerate("LKPA"):
        x, y = 1 + side * (at % 2), 1 + side * (at // 2)
        body += box(x, y, side, side, opacity=0.4, **_OUTLINE)
        body += _token(chances, course, x + side / 2, y + side / 2, course, 0.4 * side, large)
    return Figure(2 * side + 2, 2 * side + 2, body)


# Each region's outline and middle. The small ones are enlarged, to hold three letters.
_REGIONS: dict[str, tuple[list[Point], Point]] = {
    "WA": ([(46, 11), (36, 7), (25, 22), (3, 32), (1, 46), (8, 76), (22, 78), (46, 67)], (24, 48)),
    "NT": ([(46, 11), (55, 1), (76, 2), (73, 11), (86, 17), (86, 39), (46, 39)], (66, 25)),
    "SA": ([(46, 39), (92, 39), (92, 88), (79, 74), (74, 76), (62, 66), (46, 67)], (69, 53)),
    "Q": ([(86, 17), (95, 17), (101, 1), (116, 22), (138, 42), (139, 53), (92, 53), (92, 39), (86, 39)],
          (112, 42)),
    "NSW": ([(92, 53), (139, 53), (137, 66), (131, 78), (92, 73)], (114, 64)),
    "V": ([(92, 73), (131, 78), (131, 88), (116, 94), (92, 91)], (111, 84)),
    "T": ([(93, 98), (133, 98), (129, 112), (113, 116), (97, 112)], (113, 106)),
}  # fmt: skip
_PAINTS = {"red": "#e5484d", "green": "#30a46c", "blue": "#3e8bff"}


def _australia(chances: Chances, large: bool) -> Figure:
    scale, pitch = (2.7, 31) if large else (1.0, 12)
    body = ""
    for region, (outline, (x, y)) in _REGIONS.items():
        names = {f"{region}_{colour}": colour for colour in _PAINTS}
        known = {name: chances[name] for name in names if name in chances}
        forced = next((name for name, chance in known.items() if chance == 1), None)
        looks: dict[str, object] = {"fill": _PAINTS[names[forced]], "fill_opacity": 0.45} if forced else {}
        looks |= {} if known else {"stroke_dasharray": "0.1 3"}
        body += polygon([(scale * a, scale * b) for a, b in outline], **_OUTLINE | looks, stroke_opacity=0.6)
        x, y = scale * x, scale * y + 7 * large
        body += text(x, y - 21, region) if large else ""
        shown = [
            name for name in names if large or known.get(name) or (name in known and not any(known.values()))
        ]
        for at, name in enumerate(shown):
            middle, letter = x + pitch * (at - (len(shown) - 1) / 2), names[name][0].upper()
            if large:
                token = disc(middle, y, 14, opacity=0) + _token(chances, name, middle, y, letter, 13, False)
                body += _clickable(chances, name, token, f"{region} = {names[name]}")
            elif name == forced:
                body += text(middle, y, letter, font_weight="bold")
            elif chance := known[name]:
                body += box(
                    middle - 6, y - 7, 12, 14, rx=2, fill=_PAINTS[names[name]], opacity=0.1 + 0.6 * chance
                )
                body += text(middle, y, letter)
            else:
                body += _token(chances, name, middle, y, letter, 8, False)
    return Figure(140 * scale, 117 * scale, body)


def _turns(chances: Chances) -> str:
    """The walk from the start, as far as it is forced."""
    row = column = 0
    turns: list[str] = []
    while len(turns) < 3:
        east = column < BLOCKS and chances.get(street("E", row, column)) == 1
        if not east and chances.get(street("S", row, column)) != 1:
            break
        turns.append("east" if east else "south")
        row, column = row + (not east), column + east
    return ", ".join(turns)


def _fitting_digits(chances: Chances) -> str:
    forced = {
        int(name[1]) - 1: chance for name, chance in chances.items() if name[0] == "S" and chance in (0, 1)
    }
    fits = [
        str(at)
        for at, lit in enumerate(generators.DIGITS)
        if all(int(lit[x]) == on for x, on in forced.items())
    ]
    return f"fits {', '.join(fits)}" if 0 < len(fits) <= 5 else ""


def _places(chances: Chances) -> str:
    ordinals = {"1": "first", "2": "second", "3": "third", "4": "last"}
    return ", ".join(
        [f"{name[0]} {ordinals[name[1]]}" for name, chance in chances.items() if chance == 1][:2]
    )


def _colours(chances: Chances) -> str:
    return ", ".join([name.replace("_", " ") for name, chance in chances.items() if chance == 1][:2])


_TOKENS = "Ringed: forced. Struck out: ruled out. A darker disc is likelier."
STREETS = Picture(
    "A walk from ● to ○. Solid: taken. Pale: wider is likelier. Hairline: never. Dotted: out of scope.",
    artist=_streets,
    words=_turns,
)
DIGITS = Picture(
    "Solid: lit. Pale: wider is likelier. Hairline: unlit. Dotted: out of scope.",
    artist=_digits,
    words=_fitting_digits,
)
GUESSED_DIGITS = replace(DIGITS, artist=partial(_digits, left_caption="guess"))
"""For worlds whose segments S1 to S7 are a circuit's guess."""
PODIUM = Picture(
    "Over each place stand the runners who may take it. Ringed: certain.", artist=_podium, words=_places
)
PIZZA = Picture(_TOKENS, artist=_pizza)
TIMETABLE = Picture(_TOKENS, artist=_timetable)
AUSTRALIA = Picture(
    "R, G, B: the colours that a region may take. Bold: forced.", artist=_australia, words=_colours
)
