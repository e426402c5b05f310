"""A finished sample, with its weights and checks."""

from psdd_core.circuit.checks import check, path_counts
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Notation
from psdd_core.logic.names import counted
from psdd_core.rows import Cases
from psdd_core.sampling.run import Run
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.viewer import Viewer
from psdd_core.walkthroughs.walkthrough import Walkthrough


def finished_view(
    run: Run,
    circuit: Circuit,
    location: Location | None = None,
    notation: Notation = "boxes",
    followed: Followed | None = None,
    rows: Cases | None = None,
) -> Walkthrough:
    """Show `circuit`, which is the run's circuit with any weights. Its bars mark the `rows`."""
    window = Window(run, Location(), column_leaves=run.settings.whole_columns)
    viewer = Viewer(window.fitted(circuit), location, notation, followed)
    return viewer.walkthrough("A sampled PSDD", "" if followed else _checks(run), window.facts, rows)


def _checks(run: Run) -> str:
    results = check(run.circuit, run.formula)
    results["equivalent to the formula"] = results.pop("equivalent")
    checks = "\u2003".join(f"✓\xa0{name}" if holds else f"✗\xa0not {name}" for name, holds in results.items())
    sentence = f"The circuit has {counted(run.circuit.size, 'element')}. Checks:\u2003{checks}"
    if gained := path_counts(run.circuit)[-1] - run.models:
        sentence += f". Relaxation gained {counted(gained, 'model')}."
    return sentence
