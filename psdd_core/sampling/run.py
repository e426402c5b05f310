"""The result of sampling: a circuit, and how it came about."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices
from psdd_core.sampling.draft import Address, Draft, DraftNode
from psdd_core.sampling.replay import replay
from psdd_core.sampling.steps import SamplerStep


class Run:
    """One run of the sampler: its `circuit`, with uniform weights, and each node's formula and steps.

    A run holds BDDs, so it cannot be pickled. Sampling with its formula and settings repeats it.
    """

    def __init__(self, formula: Formula, draft: Draft, budget: int) -> None:
        self.formula, self.settings, self.budget = formula, draft.settings, budget
        self.bdds, self.vtree = draft.skeleton.bdds, draft.skeleton.vtree
        circuit, self._numbers = draft.finish()
        self.circuit = circuit.with_columns(formula.columns)
        self.root = draft.at(())
        self._draft = draft

    @cached_property
    def models(self) -> int:
        """The formula's model count. The circuit has the same count unless it is relaxed."""
        return self.bdds.count(self.root.formula)

    def is_within_a_column(self, node: DraftNode) -> bool:
        """Whether the node only says which values a whole column may have. Such a node has no choices."""
        return self._draft.is_within_a_column(node.vnode)

    def number(self, node: DraftNode) -> int:
        """The node's index in `circuit`."""
        return int(self._numbers[node.index])

    def formulas(self) -> Indices:
        """The formula of each node of `circuit`."""
        formulas = np.empty_like(self.circuit.vnode)
        kept = self._draft.reachable()
        formulas[self._numbers[kept]] = np.array(self._draft.formulas)[kept]
        return formulas

    def evidence(self, node: DraftNode) -> str:
        """If the data let several elements share this node, return a sentence that says why."""
        if node.index not in self._draft.pooled:
            return ""
        parents, rows = self._draft.pooled[node.index]
        return (
            f"{parents} elements share this node: they ask for one formula, and their {rows} rows look alike."
        )

    def shared_by(self, node: DraftNode) -> Literal["data", "merging", "budget"]:
        """Say what made several elements share this decision node, which is not within a column."""
        if node.index in self._draft.pooled:
            return "data"
        return "merging" if node.index in self._draft.merged else "budget"

    def was_forced(self, node: DraftNode) -> bool:
        """Whether the formula or the budget left the node no choice."""
        _, choices = self._draft.records[node.index]
        return not choices

    def at(self, address: Address) -> DraftNode:
        return self._draft.at(address)

    def walk(self) -> Iterator[tuple[Address, DraftNode]]:
        """Yield every node once with its address, in the order of the slides' recursion."""
        return self._draft.walk()

    def steps(self, node: DraftNode) -> list[SamplerStep]:
        """Return the steps that made the node's partition. A leaf has no steps."""
        return replay(node)[0] if self.vtree.children[node.vnode] else []

    def __repr__(self) -> str:
        return f"<Run: seed {self.settings.seed}, {self.circuit.size} of at most {self.budget} elements>"
