"""Puts the circuit of a lesson's scene into the workspace, for Open in Explore."""

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.teaching.lessons import Setup
from psdd_core.workspace.workspace import Workspace

FITTED = "circuit", "meaning", "fitting", "query"
"""The scenes that show weights. They fit the circuit to all the example's rows, with none held out."""


def with_lesson(workspace: Workspace, setup: Setup) -> Workspace:
    """The workspace with the setup's formula, rows and sampler settings."""
    workspace = workspace.change(uses_upload=False, guided=False)
    if setup.example:
        workspace = workspace.with_example(EXAMPLES[setup.example])
    if setup.formula:
        variables = workspace.variables if setup.example else setup.variables
        workspace = workspace.with_formula(setup.formula, variables).change(suggested_rows=setup.example)
    if setup.scene in FITTED:
        workspace = workspace.change(pseudocount=setup.pseudocount, all_rows=True)
    return workspace.with_sampled(setup.settings())
