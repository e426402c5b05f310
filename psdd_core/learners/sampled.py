"""The slides' method as a learner: sample one circuit, then fit its weights."""

from dataclasses import dataclass, replace
from typing import Any

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.task import Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings


@dataclass(frozen=True)
class Sampler:
    """A learner that makes one run of the sampler, and fits the circuit by smoothed counts."""

    settings: Settings
    pseudocount: float = 1.0
    guided: bool = False
    """Whether the training rows also make the sampler's choices."""

    def __call__(self, task: Task) -> Circuit:
        """Learn a circuit. The task's seed is added to the settings' seed, so 0 keeps their circuit."""
        sampler = self.reseeded(self.settings.seed + task.seed) if task.seed else self
        run = sampler.run(task.formula, task.train, task.counts)
        return fit(run.circuit, task.train, self.pseudocount, task.counts)

    def run(self, formula: Formula, rows: Rows | None = None, counts: Floats | None = None) -> Run:
        """Sample a circuit with uniform weights. Only a guided sampler looks at the rows and their counts."""
        if self.guided and rows is not None:
            from psdd_core.learners.guided.learner import sample_guided  # SciPy is slow to import.

            return sample_guided(formula, self.settings, rows, counts)
        return sample(formula, self.settings)

    def reseeded(self, seed: int, **changes: Any) -> "Sampler":
        """This sampler with another seed. Overrides are dropped, because they belong to one circuit."""
        return replace(self, settings=replace(self.settings, seed=seed, overrides=(), **changes))
