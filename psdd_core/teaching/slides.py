"""A moment as it is presented: walkthroughs, and the stops that a clicker goes through.

Plots, bars, tables and pictures become walkthroughs of one frame, so the presenter and the PDF show only
walkthroughs.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import fromstring, tostring

import plotly.graph_objects as go

from psdd_core.drawing.layout import short_name, size_of
from psdd_core.drawing.page_layout import paragraph, side_by_side, stacked
from psdd_core.drawing.pictures import figure_svg
from psdd_core.drawing.plot_figure import plot_figure
from psdd_core.drawing.shapes import Figure, box, text, text_width
from psdd_core.errors import PsddError
from psdd_core.teaching.lessons import Moment
from psdd_core.teaching.markup import as_html
from psdd_core.teaching.scenes import Scene, stage
from psdd_core.walkthroughs.card_figure import card_figure
from psdd_core.walkthroughs.query.answers import Answers
from psdd_core.walkthroughs.query.bars_figure import bars_figure
from psdd_core.walkthroughs.query.why import BarList
from psdd_core.walkthroughs.walkthrough import Action, Card, Frame, Table, View, Walkthrough

Exhibit: TypeAlias = tuple[Walkthrough, int] | Answers | BarList | Table | go.Figure | Figure
"""What a page can show in a talk. A walkthrough comes with the step that the page is at."""


class Show(NamedTuple):
    walkthrough: Walkthrough
    start: int = 0
    facts: str = ""
    """A line of figures about a scene, such as its circuit's size."""


class Stop(NamedTuple):
    """What is on the screen between two clicks."""

    show: int | None
    """An index into the slide's shows, or None if the slide has only words."""
    step: int = 0
    is_answered: bool = False


@dataclass(frozen=True)
class Slide:
    moment: Moment
    shows: Sequence[Show] = ()
    stops: Sequence[Stop] = (Stop(None),)
    problem: str = ""
    """The error that the moment's page or scene gave, if any."""

    @property
    def has_words_beside(self) -> bool:
        """Whether the words are so long that they stand beside the drawing, and not above it."""
        words = "\n\n".join(filter(None, (self.moment.text, self.moment.task, self.moment.answer)))
        return len(words) > 400 or words.count("\n\n") + words.count("\n- ") > 1

    @property
    def json(self) -> str:
        """What the presenter's script reads. Nothing in it can end a <script>."""
        words = {key: as_html(getattr(self.moment, key)) for key in ("text", "task", "answer")}
        data = words | {
            "title": self.moment.title,
            "problem": self.problem,
            "facts": [show.facts for show in self.shows],
            "stops": self.stops,
            "page": self.moment.link.page if self.moment.link else "",
            "hasWordsBeside": self.has_words_beside,
            "hasControls": bool(self.moment.controls),
        }
        walkthroughs = ",".join(show.walkthrough.json for show in self.shows)
        return f'{{"walkthroughs":[{walkthroughs}],{script_json(data)[1:]}'


def script_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")


def shows_of(exhibits: Sequence[Exhibit]) -> list[Show]:
    """What a page recorded, in the order in which the page drew it."""
    return [_show(exhibit) for exhibit in exhibits]


def page_slide(moment: Moment, shows: Sequence[Show], problem: str = "") -> Slide:
    """The slide of a moment that has a link, given what its page shows."""
    stops = _stops(moment, shows)
    # What the clicker never reaches must stay out of an exported file, as it may be the rows of a table.
    used = sorted({stop.show for stop in stops if stop.show is not None})
    stops = [stop if stop.show is None else stop._replace(show=used.index(stop.show)) for stop in stops]
    shows = [shows[index] for index in used]
    if moment.answer:
        stops.append(stops[-1]._replace(is_answered=True))
    return Slide(moment, _as_presented(moment, shows), stops, problem)


def scene_slide(moment: Moment) -> Slide:
    """The slide of a moment that has no link. A task's last stop shows its answer and its solved scene."""
    if (setup := moment.setup) is None:
        return page_slide(moment, ())
    try:
        shows = [_scene_show(stage(replace(setup, at="")), setup.at)]
        stops = _stops(moment, shows)
        if moment.answer:
            solved = replace(setup, **moment.solution)
            if replace(solved, at=setup.at) != setup:
                shows.append(_scene_show(stage(replace(solved, at="")), solved.at))
            named = shows[-1].walkthrough.find(solved.at) if solved.at else None
            step = named if named is not None else 0 if len(shows) > 1 else stops[-1].step
            stops.append(Stop(len(shows) - 1, step, is_answered=True))
    except PsddError as error:
        return page_slide(moment, (), str(error))
    return Slide(moment, _as_presented(moment, shows), stops)


def _as_presented(moment: Moment, shows: Sequence[Show]) -> Sequence[Show]:
    """Drop the cards that only offer buttons. If the moment asks for it, drop the app's sentences too."""

    def presented(frame: Frame) -> Frame:
        kinds = {type(block) for block in frame.card.blocks} - {str} if frame.card else set()
        card = None if kinds == {Action} else frame.card
        return replace(frame, card=card, text="" if moment.only_my_words else frame.text)

    return [
        Show(
            replace(walkthrough, frames=list(map(presented, walkthrough.frames))),
            start,
            "" if moment.only_my_words else facts,
        )
        for walkthrough, start, facts in shows
    ]


def _stops(moment: Moment, shows: Sequence[Show]) -> list[Stop]:
    """The steps from the moment's start, without minor ones, as far as its `until` and `steps` allow."""
    every = [
        Stop(index, step) for index, show in enumerate(shows) for step in range(len(show.walkthrough.frames))
    ]

    def frame(stop: Stop) -> Frame:
        return shows[stop.show or 0].walkthrough.frames[stop.step]

    def first_named(name: str, among: Sequence[Stop]) -> Stop | None:
        found = (stop for stop in among if name in (frame(stop).name, frame(stop).name.split(" ")[0]))
        return next(found, None) if name else None

    if first := first_named(moment.at, every):
        stops = every[every.index(first) :]
    else:
        stops = [stop for stop in every if stop.step >= shows[stop.show or 0].start]
    if last := first_named(moment.until, stops):
        stops = stops[: stops.index(last) + 1]
    stops = [stop for stop in stops if not frame(stop).minor or stop in (stops[0], last)]
    return stops[: moment.steps or None] or [Stop(None)]


def _show(exhibit: Exhibit) -> Show:
    match exhibit:
        case Answers():
            return _still("bars", "Query", bars_figure(exhibit))
        case BarList():
            return _still("bars", "Bars", _bar_list(exhibit))
        case Table():
            return _still("table", "Table", card_figure(Card("", [exhibit]), 420))
        case Figure():
            return _still("figure", "Figure", exhibit)
        case (Walkthrough() as walkthrough, int(step)):
            count = len(walkthrough.frames)
            return Show(walkthrough, max(0, min(count - 1, step if step >= 0 else count + step)))
    return _still("plot", "Plot", plot_figure(exhibit))


def _still(name: str, title: str, figure: Figure) -> Show:
    padded = Figure(figure.width + 8, figure.height + 8, figure.placed(4, 4))
    view = View(title, figure_svg(padded, title))
    return Show(Walkthrough(title, {name: view}, [Frame("", name=name)]))


def _scene_show(scene: Scene, at: str) -> Show:
    if scene.walkthrough:
        show = Show(scene.walkthrough, scene.start(at))
    elif scene.galleries:
        show = _still("pictures", "Pictures", stacked(_galleries(scene), gap=10))
    else:
        show = _show(scene.figure)
    return show._replace(facts=" · ".join(f"{name}: {value}" for name, value in scene.facts.items()))


def _galleries(scene: Scene) -> Iterator[Figure]:
    """Turn each of the scene's galleries, which is HTML from `drawing.pictures.gallery`, into figures."""
    width = 920
    for title, gallery in scene.galleries.items():
        pictures = []
        for picture, caption in fromstring(gallery):
            body = "".join(tostring(part, encoding="unicode") for part in picture)
            drawn = Figure(*size_of(tostring(picture, encoding="unicode")), body)
            pictures.append(stacked([drawn, paragraph(caption.text or "", width)], centred=True))
        yield paragraph(title, width, bold=True)
        yield side_by_side(pictures, gap=10, width=width)


def _bar_list(bars: BarList) -> Figure:
    track, row = 360, 30
    labels = [short_name(each.label, 60) for each in bars.lines]
    left = max(map(text_width, labels), default=0) + 10
    body = ""
    for index, (label, (_, start, end, figure)) in enumerate(zip(labels, bars.lines, strict=True)):
        top, colour = index * row, "#e0701a" if end < start else "#2f7ed8"
        body += text(left - 10, top + row / 2, label, "end") + box(left, top + 6, track, 18, fill="#f1f3f5")
        body += box(left + track * min(start, end), top + 6, track * abs(end - start), 18, fill=colour)
        body += text(left + track + 10, top + row / 2, figure, "start")
    right = max((text_width(each.figure) for each in bars.lines), default=0)
    drawn = Figure(left + track + 10 + right, len(labels) * row, body)
    return stacked([paragraph(bars.title, drawn.width, bold=True), drawn], gap=8)
