"""The command `table`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, given, progress_bar


@click.command()
@click.option("--seeds", metavar="N", default=5, show_default=True, help="How many times to run it.")
@click.option("--train-rows", metavar="N", type=int, help="How many rows to learn from.  [default: 160]")
@click.option("--uniform", is_flag=True, help="Draw the data uniformly from each formula's models.")
@common.worker_options
@common.json_option
def table(workers: int | None, scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Rerun the slides' experiment, beside its published figures."""
    from psdd_core import api, parallel

    with parallel.workers(workers, scheduler), progress_bar() as progress:
        results = api.slides_table(**given(options), progress=progress)
    report = Report()
    report.add(results.report(), **results.as_dict())
    report.show(as_json)
