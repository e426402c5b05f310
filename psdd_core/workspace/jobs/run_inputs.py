"""The inputs of the sampler's run that Explore steps through, in a form that can be sent to a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.drawing.column_leaves import NO_SOURCE, with_column_leaves
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.draft import Address
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.sampler.story import Story, sampler_story

if TYPE_CHECKING:
    from psdd_core.learners.guided.guide import LearnedGuide


@dataclass(frozen=True)
class RunInputs:
    """All that determines a run. A `Run` holds BDDs and cannot be pickled, so each worker makes it again."""

    formula: Formula
    settings: Settings
    guide: LearnedGuide | None = None
    """What was learned from the rows, if the rows make the sampler's choices in place of coin tosses."""

    def run(self) -> Run:
        return self.guide.run(self.settings) if self.guide else sample(self.formula, self.settings)

    def applicable(self) -> tuple[Settings, str]:
        """The settings without the first refused override and those after it, and the reason for refusing."""
        settings, refusal = self.settings, ""
        while True:
            try:
                replace(self, settings=settings).run()
                return settings, refusal
            except PsddError as error:
                if not settings.overrides:
                    raise
                settings, refusal = replace(settings, overrides=settings.overrides[:-1]), str(error)

    def fitted(self, rows: Rows, pseudocount: float, counts: Floats | None = None) -> Circuit:
        """The run's circuit, with weights from smoothed counts of these rows."""
        return fit(self.run().circuit, rows, pseudocount, weights=counts)

    def drawn_location(self, address: Address) -> Location:
        """Where the steps draw the run's node at `address`. The two differ only in a learned circuit."""
        run = self.run()
        drawn, number = with_column_leaves(run.circuit), run.number(run.at(address))
        if self.settings.whole_columns and NO_SOURCE in drawn.source:
            return Location.of(drawn.circuit, drawn.number.get(number, drawn.circuit.root))
        return Location(address)

    def story(self, location: Location, request: EffectsRequest | None = None) -> Story:
        """The run's steps, from the node at `location` down."""
        return sampler_story(self.run(), location, request=request)
