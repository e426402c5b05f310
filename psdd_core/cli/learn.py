"""The command `learn`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, chosen_formula, given, progress_bar


@click.command()
@click.argument("method", default="guided")
@click.option("--train", metavar="FILE", required=True, help="The table to learn from.")
@click.option("--valid", metavar="FILE", help="Rows to tune on.  [default: some of the training rows]")
@click.option("--test", metavar="FILE", help="Rows to score the result on.")
@common.table_options
@common.formula_options
@click.option("--seconds", metavar="S", type=float, help="The time limit.  [default: the method's own]")
@click.option(
    "--vtree", metavar="FILE", help="For guided: follow this .vtree, or the vtree of this saved circuit."
)
@click.option(
    "--start", metavar="MODEL", help="For learnpsdd: the saved circuit to grow, such as a sampled one."
)
@click.option(
    "--members", metavar="N", type=int, help="For ensemble: stop at N members, whatever the machine's speed."
)
@click.option(
    "--weighting",
    metavar="NAME",
    help="For ensemble: weigh the members by uniform, likelihood, em, stacking or bmc.  [default: stacking]",
)
@common.worker_options
@common.seed_option
@common.out_option
@common.json_option
def learn(
    method: str,
    train: str,
    valid: str | None,
    test: str | None,
    reading: dict[str, Any],
    formula: str | None,
    formula_file: str | None,
    variables: str,
    seconds: float | None,
    workers: int | None,
    scheduler: str | None,
    seed: int,
    out: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Learn a model from a table.

    METHOD is guided by default. It may also be ensemble, strudel or learnpsdd, which obey the formula as
    guided does, or one of the baselines clt, cnet and learnspn, which ignore the formula. The models of cnet
    and learnspn are not PSDDs, and cannot be saved.
    """
    from psdd_core import api, parallel
    from psdd_core.api.learn import check_savable, learner
    from psdd_core.logic.names import counted

    # Check all the input first, since the learning may take minutes.
    chosen = learner(method, **(options := given(options)))
    if "start" in options:
        options["start"] = api.load(options["start"])
    data = api.read_data(train, chosen_formula(formula, formula_file), variables=variables, **reading)
    held, tested = (None if path is None else api.read_data(path, like=data) for path in (valid, test))
    if out is not None:
        check_savable(method, out)
    report = Report()
    with (
        parallel.workers(workers, scheduler),
        progress_bar() as progress,
        report.timing(f"{chosen.title} learned"),
    ):
        model = api.learn(method, data, valid=held, seconds=seconds, seed=seed, progress=progress, **options)
    report.add_variables(model)
    unit = "element" if chosen.keeps_formula else "parameter"
    report.add(f"{counted(model.size, unit)}.", size=model.size, keeps_formula=chosen.keeps_formula)
    report.add(broken_train_rows=data.cases.take(data.broken_rows).total)
    if tested:
        report.add_score(api.score(model, tested), tested)
    report.add_saved(model, out, from_table=True)
    report.show(as_json)
