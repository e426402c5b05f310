"""What stands beside a compression: Pascal's triangle, and the card in which the user can choose instead."""

from psdd_core.drawing.pascal import pascal_triangle
from psdd_core.drawing.pictures import figure_svg
from psdd_core.figures import whole
from psdd_core.sampling import steps
from psdd_core.walkthroughs.sampler.names import FormulaNames
from psdd_core.walkthroughs.walkthrough import Action, Card, View


def pascal_view(step: steps.Compressed) -> View:
    n, k = len(step.group), len(step.chosen)
    legend = (
        f"Row {n} counts the sets of k elements. All 2ⁿ − 1 = {whole(2**n - 1, 6)} sets are equally likely. "
        f"Compressing a single element changes nothing, so they give {whole(2**n - n, 6)} different circuits."
    )
    description = f"Pascal's triangle, with entry {k} of row {n} marked."
    return View("Pascal's triangle", figure_svg(pascal_triangle(n, k), description), legend, width=1.2)


def compression_card(names: FormulaNames, step: steps.Compressed, first: steps.Ordered, frame: int) -> Card:
    """The card in which the user ticks the primes to compress, to override the choice in this `frame`."""
    primes = [names.prime(branch.prime, first.ordering, 60) for branch in step.group]
    if len(primes) > 2:
        primes = [f"{number}: {prime}" for number, prime in enumerate(primes, 1)]
    ticked = step.chosen if step.chosen[1:] else ()
    hint = "Tick the primes to compress. With fewer than two, all stay apart."
    return Card(
        "Choose for yourself", [hint, Action("Compress those ticked", "override", frame, primes, ticked)]
    )
