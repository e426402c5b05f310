"""The circuit that Explore shows, as a value that a worker can make into steps, pictures and files."""

from dataclasses import dataclass

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.drawing.circuit import Notation
from psdd_core.drawing.layout import Format, render
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.formula import Formula
from psdd_core.rows import Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.finished import finished_view
from psdd_core.walkthroughs.sampler.story import Story, sampler_story
from psdd_core.walkthroughs.sampler.window import Place, Window
from psdd_core.walkthroughs.walkthrough import Walkthrough


@dataclass(frozen=True)
class Explored:
    formula: Formula
    settings: Settings
    rows: Rows | None = None
    """What the weights are fitted to. Without rows they are uniform."""
    guided: bool = False
    """Whether the rows also inform the sampler's choices."""

    def run(self) -> Run:
        return Sampler(self.settings, guided=self.guided).run(self.formula, self.rows)

    def circuit(self) -> Circuit:
        return self._fitted(self.run())

    def story(self, place: Place) -> Story:
        return sampler_story(self.run(), place)

    def finished(self, place: Place, notation: Notation) -> Walkthrough:
        run = self.run()
        return finished_view(Window(run, place), self._fitted(run), notation)

    def picture(self, place: Place, notation: Notation, format: Format) -> bytes:
        """Like `finished`, but a file has room for more of a large circuit."""
        run = self.run()
        graph = Window(run, place, room=130).graph(self._fitted(run), notation, formulas=False, weights=True)
        return render(graph, format)

    def _fitted(self, run: Run) -> Circuit:
        return run.circuit if self.rows is None else fit(run.circuit, self.rows)
