"""Every learner by name. Each is imported on first use, so that start-up stays quick."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, cast

from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.learners.task import Task


@dataclass(frozen=True)
class Method:
    """A learner as users choose it: its title, and where its code is."""

    title: str
    module: str
    """The module of this package whose `learn` does the work."""
    keeps_formula: bool
    """Whether the model gives probability 0 to every world that breaks the formula."""

    def load(self) -> Callable[..., Model]:
        """Import the learner. Do it before starting a clock, since importing is no part of learning."""
        learn: Callable[..., Model] = import_module(f"{__package__}.{self.module}").learn
        return learn

    def __call__(self, task: Task, **options: object) -> Model:
        """Learn a model, and give it the task's columns. `options`, such as `start`, go to the learner."""
        model: Any = self.load()(task, **options)
        if isinstance(model, Mixture):
            return model.with_columns(task.formula.columns)
        return cast(Model, replace(model, columns=task.formula.columns))


METHODS = {
    "clt": Method("Chow-Liu tree", "chow_liu", keeps_formula=False),
    "cnet": Method("CNet", "cnet", keeps_formula=False),
    "learnspn": Method("LearnSPN", "learnspn", keeps_formula=False),
    "learnpsdd": Method("LearnPSDD", "learnpsdd", keeps_formula=True),
    "strudel": Method("Strudel", "strudel", keeps_formula=True),
    "guided": Method("Guided sampling", "guided.learner", keeps_formula=True),
    "ensemble": Method("Ensemble", "ensemble.learner", keeps_formula=True),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise PsddError(f"There is no learner {name}. Choose among {', '.join(METHODS)}.")
    return METHODS[name]
