"""The figures that a user can download from what is on the screen."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from psdd_core.drawing.export import PictureFormat, picture_file
from psdd_core.drawing.shapes import Figure
from psdd_core.walkthroughs.card_figure import card_figure
from psdd_core.walkthroughs.stills import Blank, Still
from psdd_core.walkthroughs.walkthrough import Action, Walkthrough


@dataclass(frozen=True)
class Printout:
    title: str
    draw: Callable[..., Figure]
    """Draws the figure. If any `blanks` are chosen, it is given them as its argument."""
    blanks: Sequence[Blank] = ()
    """What the user may leave blank."""

    @property
    def file_stem(self) -> str:
        """The title up to its first colon or formula, as the start of a file's name.

        >>> Printout("Tree of primes for A ∧ B", lambda: Figure(0, 0, "")).file_stem
        'tree-of-primes'
        """
        words = re.findall(r"[a-z]+", re.split(r"[:,]| for ", self.title)[0].lower())
        return "-".join(words[:5]) or "figure"

    def file(self, format: PictureFormat, blank: Collection[Blank] = ()) -> bytes:
        return picture_file(self.draw(blank) if blank else self.draw(), format)


def printouts(walkthrough: Walkthrough, step: int) -> list[Printout]:
    """Return a printout for each view of this step, and one for its card unless that holds only buttons."""
    still = Still.at(walkthrough, step)
    keys = [each for key in still.views for each in (key, walkthrough.views[key].alternative) if each]
    found = [
        Printout(
            walkthrough.views[key].title, partial(still.figure, key, cropped=True), still.possible_blanks(key)
        )
        for key in keys
    ]
    card = still.frame.card
    if card and not all(isinstance(block, Action) for block in card.blocks):
        found.append(Printout(card.title, partial(card_figure, card)))
    return found
