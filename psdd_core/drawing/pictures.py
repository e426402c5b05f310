"""Pictures of a world, or of the distribution at a node: an example's own, or a list of the columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from psdd_core.drawing import listing
from psdd_core.drawing.chances import Chances
from psdd_core.drawing.shapes import Figure, printable
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.rows import MISSING, Rows


@dataclass(frozen=True)
class Picture:
    """An example's own drawing, or else a list of the columns with a bar for each."""

    legend: str
    columns: tuple[Column, ...] = ()
    artist: Callable[[Chances, bool], Figure] | None = None
    """Draws an example's own picture. Its second argument says whether the picture is large."""
    words: Callable[[Chances], str] | None = None
    """A few words for what is forced, such as "A first"."""

    def large(self, chances: Chances) -> Figure:
        """A picture that names every variable, and whose parts can be clicked."""
        return self.artist(chances, True) if self.artist else listing.in_full(self.columns, chances)

    def small(self, alike: Sequence[Chances], lines: int = listing.LINES) -> list[Figure]:
        """Pictures over one scope that a reader will compare. A list of columns has at most `lines` lines."""
        if self.artist:
            return [self.artist(chances, False) for chances in alike]
        return listing.in_brief(self.columns, alike, lines)


def general_picture(variables: Sequence[str], columns: Sequence[Column] = ()) -> Picture:
    return Picture(listing.LEGEND, modelled(variables, columns))


def picture_svg(picture: Picture, chances: Chances, large: bool = False) -> str:
    """An <svg> that fills the width of its container."""
    return figure_svg(picture.large(chances) if large else picture.small([chances])[0], _forced(chances))


def figure_svg(figure: Figure, description: str = "") -> str:
    size = f'viewBox="0 0 {figure.width:g} {figure.height:g}"'
    return f'<svg {size} role="img" aria-label="{escape(printable(description))}">{figure.placed(0, 0)}</svg>'


def world_chances(variables: Sequence[str], row: Sequence[int] | Rows) -> Mapping[str, float]:
    return {name: float(value) for name, value in zip(variables, row, strict=True) if value != MISSING}


def gallery(
    picture: Picture, variables: Sequence[str], rows: Rows, captions: Sequence[str] | None = None
) -> str:
    """One block of HTML with a figure for each row."""
    worlds = [world_chances(variables, row) for row in rows]
    figures = "".join(
        f'<figure style="margin:0;text-align:center;width:max({figure.width:g}px,{figure.width / 14:.1f}vw)">'
        f"{figure_svg(figure, _forced(world))}"
        f'<figcaption style="font-size:.875rem">{escape(caption)}</figcaption></figure>'
        for world, figure, caption in zip(
            worlds, picture.small(worlds, lines=10), captions or [""] * len(rows), strict=True
        )
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:.5rem 1rem;margin-bottom:1rem">{figures}</div>'


def _forced(chances: Chances) -> str:
    return f"True: {', '.join(name for name, chance in chances.items() if chance == 1) or 'nothing'}"
