"""The circuit that Explore shows, as a value that a worker can make into steps and weights."""

from dataclasses import dataclass, replace

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.errors import PsddError
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.formula import Formula
from psdd_core.rows import Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.sampler.story import Story, sampler_story


@dataclass(frozen=True)
class Explored:
    formula: Formula
    settings: Settings
    guiding_rows: Rows | None = None
    """The rows that inform the sampler's choices, if any do."""

    def run(self) -> Run:
        return Sampler(self.settings, guided=True).run(self.formula, self.guiding_rows)

    def applicable(self) -> tuple[Settings, str]:
        """The settings with the overrides up to the first that is refused, and the reason for that."""
        settings, refusal = self.settings, ""
        while True:
            try:
                replace(self, settings=settings).run()
                return settings, refusal
            except PsddError as error:
                if not settings.overrides:
                    raise
                settings, refusal = replace(settings, overrides=settings.overrides[:-1]), str(error)

    def fitted(self, rows: Rows, pseudocount: float) -> Circuit:
        return fit(self.run().circuit, rows, pseudocount)

    def story(self, place: Place, request: EffectsRequest | None = None) -> Story:
        return sampler_story(self.run(), place, request=request)
