"""A whole talk as one file: an HTML page that needs no server, or a PDF with a page for each step."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from psdd_core.assets import asset_text
from psdd_core.drawing.export import for_typst, svg_document, typeset
from psdd_core.drawing.layout import short_name
from psdd_core.drawing.page_layout import paragraph, stacked
from psdd_core.drawing.shapes import Figure
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.teaching.markup import as_tree
from psdd_core.teaching.slides import Slide, script_json
from psdd_core.walkthroughs.card_figure import card_figure
from psdd_core.walkthroughs.offline import PRESENTER
from psdd_core.walkthroughs.stills import Still, stills

MOST_PAGES = 500
_SIDE_WIDTH = 250


def talk_html(title: str, slides: Sequence[Slide]) -> str:
    _check(slides)
    outline = script_json({"title": title, "titles": [slide.moment.title for slide in slides]})
    return f"{outline}, [{','.join(slide.json for slide in slides)}]".join(PRESENTER.page_around)


def talk_pdf(title: str, slides: Sequence[Slide]) -> bytes:
    """The pages have Beamer's 16:9 shape. assets/presenter/talk.typ lays them out."""
    _check(slides)
    if (count := sum(len(slide.stops) for slide in slides)) > MOST_PAGES:
        longest = max(slides, key=lambda slide: len(slide.stops))
        raise TooLargeError(
            f"The PDF would have {count:,} pages, and the limit is {MOST_PAGES}. Set the number of steps of "
            f"its long moments: “{longest.moment.title}” has {len(longest.stops):,}."
        )
    pages = [
        page for number, slide in enumerate(slides, 1) for page in _pages(slide, f"{number} / {len(slides)}")
    ]
    return typeset(
        asset_text("presenter/talk.typ"),
        {"talk": json.dumps({"title": short_name(title, 120), "pages": pages})},
    )


def _check(slides: Sequence[Slide]) -> None:
    for number, slide in enumerate(slides, 1):
        if slide.problem:
            raise PsddError(f"Moment {number}, “{slide.moment.title}”, cannot be shown. {slide.problem}")


def _pages(slide: Slide, number: str) -> Iterator[dict[str, Any]]:
    moment, wanted = slide.moment, {(stop.show, stop.step) for stop in slide.stops}
    frames = {
        (index, still.step): still
        for index, show in enumerate(slide.shows)
        for still in stills(show.walkthrough)
        if (index, still.step) in wanted
    }
    for index, stop in enumerate(slide.stops):
        still = None if stop.show is None else frames[stop.show, stop.step]
        yield {
            "title": moment.title,
            "number": number,
            "is_first": index == 0,
            "is_beside": slide.has_words_beside,
            "text": as_tree(moment.text),
            "task": as_tree(moment.task),
            "answer": as_tree(moment.answer),
            "is_answered": stop.is_answered,
            "facts": "" if stop.show is None else slide.shows[stop.show].facts,
            "sentence": still.frame.text if still else "",
            "has_sentences": any(each.frame.text for (show, _), each in frames.items() if show == stop.show),
            **_drawings(still),
        }


def _drawings(still: Still | None) -> dict[str, list[dict[str, Any]]]:
    """The views in the player's places: in the main row, beneath that row, or in the side column."""
    places: dict[str, list[dict[str, Any]]] = {"row": [], "beneath": [], "side": []}
    if still is None:
        return places
    has_others = len(still.views) > 1
    for key in still.views:
        view = still.walkthrough.views[key]
        # A card takes the side column, as it does on screen.
        if view.width or view.beneath or not still.frame.card:
            drawing = _drawing(still.figure(key), view.title if has_others else "", view.legend, view.width)
            places["beneath" if view.beneath else "row" if view.width else "side"].append(drawing)
    if still.frame.card:
        places["side"].append(_drawing(card_figure(still.frame.card, _SIDE_WIDTH)))
    if still.frame.line is not None and still.walkthrough.pseudocode:
        code = still.walkthrough.pseudocode[still.frame.line].strip()
        places["side"].append(
            _drawing(stacked([paragraph("Pseudocode", _SIDE_WIDTH, bold=True), paragraph(code, _SIDE_WIDTH)]))
        )
    return places


def _drawing(figure: Figure, title: str = "", legend: str = "", share: float = 1) -> dict[str, Any]:
    return {
        "svg": for_typst(svg_document(figure, margin=2)),
        "width": figure.width + 4,
        "height": figure.height + 4,
        "title": title,
        "legend": legend,
        "share": share or 1,
    }
