"""The command `sample`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, chosen_formula, given, progress_bar
from psdd_core.cli.settings import sampler_options


@click.command()
@common.formula_options
@click.option(
    "--ordering",
    metavar="NAMES",
    default="",
    help="The variables of the root's primes. If all the variables are listed, they are the vtree's leaves, "
    "left to right.",
)
@sampler_options
@click.option("--train", metavar="FILE", help="Fit the weights to this table.  [default: uniform weights]")
@common.table_options
@click.option(
    "--pseudocount",
    metavar="A",
    default=1.0,
    show_default=True,
    help="The number added to every count in fitting.",
)
@click.option("--guided", is_flag=True, help="Let the training rows inform the sampler's choices.")
@common.out_option
@common.json_option
def sample(
    formula: str | None,
    formula_file: str | None,
    variables: str,
    train: str | None,
    reading: dict[str, Any],
    pseudocount: float,
    guided: bool,
    out: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Sample a random circuit for a formula.

    The circuit allows exactly the worlds that satisfy the formula.
    """
    from psdd_core import api
    from psdd_core.logic.names import counted

    source = chosen_formula(formula, formula_file)
    if source is None and not (variables or train):
        raise click.UsageError("Give --formula or --formula-file.")
    report = Report()
    with progress_bar("Reading the input") as progress:
        data = None if train is None else api.read_data(train, source, variables=variables, **reading)
        known = data.formula if data else api.parse(source, variables)
        api.sample("A")  # Loading the sampler is no part of the time reported.
        progress(0, "Compiling the formula")
        with report.timing("Sampled"):
            run = api.decompose(known, train=data, guided=guided, **given(settings))
    report.add_variables(circuit := run.circuit)
    report.add(
        f"{counted(run.models, 'model')}, {counted(circuit.size, 'element')}.",
        models=str(run.models),
        elements=circuit.size,
    )
    if run.settings.relax:
        gained = api.query(circuit).model_count() - run.models
        report.add(f"Relaxation gained {counted(gained, 'model')}.", models_gained=str(gained))
    if data:
        with progress_bar() as progress:
            circuit = api.fit(circuit, data, pseudocount, progress)
        report.add_score(api.score(circuit, data), data)
    report.add_saved(circuit, out, from_table=data is not None)
    report.show(as_json)
