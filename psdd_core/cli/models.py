"""The commands `multiply` and `convert`, which make one saved model from others."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model

_out_option = click.option(
    "--out", metavar="STEM", required=True, help="Save STEM.psdd and STEM.vtree, or a mixture's STEM.zip."
)


@click.command(epilog=common.MODEL_HELP)
@common.model_options
@click.argument("other")
@_out_option
@common.json_option
def multiply(model: str, vtree: str | None, other: str, out: str, as_json: bool) -> None:
    """Multiply two models, and save their normalised product.

    MODEL and OTHER must follow one vtree. To get such a pair, make OTHER with `sample --vtree MODEL` or
    `learn --vtree MODEL`.
    """
    from psdd_core import api

    _save(api.multiply(api.load(model, vtree), api.load(other)), out, as_json)


@click.command(epilog=common.MODEL_HELP)
@common.model_options
@_out_option
@common.json_option
def convert(model: str, vtree: str | None, out: str, as_json: bool) -> None:
    """Save a model, such as a Bayesian network, as a PSDD."""
    from psdd_core import api

    _save(api.load(model, vtree), out, as_json)


def _save(model: Model, out: str, as_json: bool) -> None:
    from psdd_core.logic.names import counted

    report = Report()
    report.add_variables(model)
    report.add(f"{counted(model.size, 'element')}.", elements=model.size)
    report.add_saved(model, out)
    report.show(as_json)
