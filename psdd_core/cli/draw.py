"""The command `draw`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report


@click.command(epilog=common.MODEL_HELP)
@common.model_options
@click.option("--out", metavar="FILE", required=True, help="The file to write: .svg, .png, .pdf or .dot.")
@click.option(
    "--notation",
    type=click.Choice(["boxes", "gates"]),
    help="Draw elements as pairs of boxes, or as AND and OR gates.",
)
@click.option(
    "--elements", metavar="N", type=click.IntRange(1), help="Draw at most this many elements.  [default: 60]"
)
@common.json_option
def draw(model: str, vtree: str | None, out: str, as_json: bool, **options: Any) -> None:
    """Draw a circuit into a file.

    A large circuit shows its top, above a map of the whole. For a mixture, the heaviest member is drawn.
    """
    from psdd_core import api

    path = api.draw(api.load(model, vtree), out, **common.given(options))
    report = Report()
    report.add(f"Saved {path}.", files=[str(path)])
    report.show(as_json)
