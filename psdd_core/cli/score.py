"""The command `score`."""

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report


@click.command()
@common.model_options
@click.option("--data", metavar="FILE", required=True, help="The table to score.")
@common.json_option
def score(model: str, vtree: str | None, data: str, as_json: bool) -> None:
    """The mean log-likelihood of a table. MODEL is a .psdd or a mixture's .zip."""
    from psdd_core import api
    from psdd_core.api.inputs import rows_over
    from psdd_core.circuit import scoring
    from psdd_core.logic.names import listed

    loaded = api.load(model, vtree)
    rows, report = rows_over(loaded.variables, data), Report()
    with report.timing("Scored"):
        result = scoring.score(loaded, rows)
    report.add_score(result, data)
    if result.impossible_rows and not as_json:
        numbers = (loaded.log_likelihoods(rows) == -float("inf")).nonzero()[0] + 1
        report.add(f"Data rows with probability 0: {listed(numbers.astype(str).tolist())}.")
    report.show(as_json)
