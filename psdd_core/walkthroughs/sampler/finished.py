"""A finished sample, with its weights and checks, in a viewer that pans and zooms."""

from psdd_core.circuit.checks import check, path_counts
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import LEGENDS, Notation
from psdd_core.drawing.layout import svg
from psdd_core.logic.names import counted
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough


def finished_view(window: Window, circuit: Circuit, notation: Notation) -> Walkthrough:
    """`circuit` is the window's, with any weights."""
    legend = f"{LEGENDS[notation]} Weights are fitted to the data. “X: 0.4” means Pr(X) = 0.4."
    legend += " Click a node for its formula."
    legend += " ⊞: more inside." * (not window.whole)
    graph = window.graph(circuit, notation, formulas=False, weights=True)
    views = {"circuit": View("Circuit", svg(graph), legend), "vtree": window.vtree_view()}
    frame = Frame(_verdict(window))
    return Walkthrough(
        "A sampled PSDD", views, [frame], (), window.links(), window.details(), window.clicks()
    )


def _verdict(window: Window) -> str:
    run = window.run
    results = check(run.circuit, run.formula)
    results["equivalent to the formula"] = results.pop("equivalent")
    checks = "\u2003".join(f"✓ {name}" if holds else f"✗ not {name}" for name, holds in results.items())
    verdict = f"{counted(run.circuit.size, 'element')}, checked:\u2003{checks}"
    if gained := path_counts(run.circuit)[-1] - run.models:
        verdict += f": relaxation gained {counted(gained, 'model')}."
    return verdict
