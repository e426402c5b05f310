"""The slides' method as a learner: sample one circuit, then fit its weights."""

from dataclasses import dataclass, replace
from typing import Any

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.task import Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings


@dataclass(frozen=True)
class Sampler:
    settings: Settings
    pseudocount: float = 1.0
    guided: bool = False
    """Whether the rows also inform the sampler's choices."""

    def __call__(self, task: Task) -> Circuit:
        """Seed 0 gives the circuit of these settings. Other seeds give others like it."""
        sampler = self.reseeded(self.settings.seed + task.seed) if task.seed else self
        return fit(sampler.run(task.formula, task.train).circuit, task.train, self.pseudocount)

    def run(self, formula: Formula, rows: Rows | None = None) -> Run:
        if self.guided and rows is not None:
            from psdd_core.learners.guided.learner import sample_guided  # SciPy is slow to import

            return sample_guided(formula, self.settings, rows)
        return sample(formula, self.settings)

    def reseeded(self, seed: int, **changes: Any) -> "Sampler":
        """Overrides belong to one circuit, so they go."""
        return replace(self, settings=replace(self.settings, seed=seed, overrides=(), **changes))
