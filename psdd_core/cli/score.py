"""The command `score`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, progress_bar


@click.command(epilog=common.MODEL_HELP)
@common.model_options
@click.option("--data", metavar="FILE", required=True, help="The table to score.")
@common.table_options
@click.option("--out", metavar="FILE", help="Save the table with each row's score and most surprising cell.")
@common.json_option
def score(
    model: str, vtree: str | None, data: str, reading: dict[str, Any], out: str | None, as_json: bool
) -> None:
    """Measure the mean log-likelihood of a table's rows."""
    from psdd_core import api
    from psdd_core.logic.names import listed

    loaded = api.load(model, vtree)
    dataset, report = api.read_data(data, like=loaded, **reading), Report()
    with report.timing("Scored"):
        result = api.score(loaded, dataset)
    report.add_score(result, dataset)
    if result.impossible_rows and not as_json:
        impossible = api.query(loaded).log_likelihoods(dataset) == -float("inf")
        numbers = (impossible & (dataset.cases.weights > 0)).nonzero()[0] + 1
        report.add(f"Data rows with probability 0: {listed(numbers.astype(str).tolist())}.")
    if out is not None:
        with progress_bar() as progress:
            rows = api.score_rows(loaded, dataset, progress=progress)
        report.add_table(rows.table, out, "scored")
    report.show(as_json)
