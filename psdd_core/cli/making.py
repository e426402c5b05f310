"""The commands that make models: sample, learn and table."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, chosen_formula, given, progress_bar
from psdd_core.errors import PsddError


@click.command()
@common.formula_options
@click.option(
    "--ordering",
    metavar="NAMES",
    default="",
    help="Some variables: the root's primes. All: the vtree's leaves.",
)
@click.option(
    "--marginalize", metavar="P", type=float, help="The chance to skip a free variable.  [default: 0.5]"
)
@click.option(
    "--compress", type=click.Choice(["random", "none", "all"]), help="Which elements with equal subs to join."
)
@click.option("--vtree", metavar="SHAPE", help='random, balanced, right-linear, or such as "((A, B), C)".')
@click.option(
    "--max-elements", metavar="N", type=int, help="A ceiling on the size.  [default: to suit the formula]"
)
@click.option(
    "--merge", metavar="P", type=float, help="The chance that equal subs share a subcircuit.  [default: 0]"
)
@click.option("--relax", metavar="K", type=int, help="Stop at K primes a node, which may add models.")
@click.option("--train", metavar="FILE", help="Fit the weights to this table.  [default: uniform weights]")
@common.column_options
@click.option("--pseudocount", metavar="A", default=1.0, show_default=True, help="Added to every count.")
@click.option("--guided", is_flag=True, help="Let the training rows inform the choices.")
@common.seed_option
@common.out_option
@common.json_option
def sample(
    formula: str | None,
    formula_file: str | None,
    variables: str,
    train: str | None,
    one_hot: str,
    drop: str,
    pseudocount: float,
    guided: bool,
    out: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Sample a circuit whose support is exactly a formula."""
    import psdd_core.sampling.sampler  # noqa: F401  # Loading is no part of the time reported.
    from psdd_core import api
    from psdd_core.api.making import decompose, usable
    from psdd_core.logic.bdd import new_manager
    from psdd_core.logic.names import counted, listed

    source = chosen_formula(formula, formula_file)
    if source is None and not (variables or train):
        raise click.UsageError("Give --formula or --formula-file.")
    data = (
        None
        if train is None
        else api.read_data(train, source, variables=variables, one_hot=one_hot, drop=drop)
    )
    known = usable(data).formula if data else api.parse(source, variables)
    new_manager()  # loads dd
    report = Report()
    with report.timing("Sampled"):
        run = decompose(known, data, guided, **given(settings))
    circuit, names = run.circuit, known.variables
    report.add(f"{counted(len(names), 'variable')}: {listed(names)}", variables=names)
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
        report.add_score(api.score(circuit, data), data.name)
    report.add_saved(circuit, out)
    report.show(as_json)


@click.command()
@click.argument("method")
@click.option("--train", metavar="FILE", required=True, help="The table to learn from.")
@click.option("--valid", metavar="FILE", help="Rows to tune on.  [default: some of the training rows]")
@click.option("--test", metavar="FILE", help="Rows to score the result on.")
@common.column_options
@common.formula_options
@click.option("--seconds", metavar="S", type=float, help="The time limit.  [default: the method's own]")
@click.option("--start", metavar="MODEL", help="learnpsdd: grow this saved circuit, such as a sampled one.")
@click.option("--members", metavar="N", type=int, help="ensemble: this many, whatever the machine's speed.")
@click.option("--weighting", metavar="NAME", help="ensemble: uniform, likelihood, em, stacking or bmc.")
@common.worker_options
@common.seed_option
@common.out_option
@common.json_option
def learn(
    method: str,
    train: str,
    valid: str | None,
    test: str | None,
    one_hot: str,
    drop: str,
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

    METHOD is guided, ensemble, strudel or learnpsdd, which keep the formula; or one of the baselines
    clt, cnet and learnspn, which ignore it. The last two are no PSDDs, and cannot be saved.
    """
    from psdd_core import api, parallel
    from psdd_core.api.inputs import read_alike
    from psdd_core.circuit.scoring import score
    from psdd_core.files.text import check_writable
    from psdd_core.learners.methods import method_named
    from psdd_core.logic.names import counted, listed

    # Every mistake comes to light before the learning, which may take minutes.
    chosen, options = method_named(method), given(options)
    for name in options:
        if method != (owner := "learnpsdd" if name == "start" else "ensemble"):
            raise PsddError(f"--{name} is an option of {owner} only.")
    if "start" in options:
        options["start"] = api.load(options["start"])
    if out is not None:
        if not (chosen.keeps_formula or method == "clt"):
            raise PsddError(
                f"{method} is a baseline and no PSDD, so it cannot be saved. Score it with --test."
            )
        check_writable(out)
    source = chosen_formula(formula, formula_file)
    data = api.read_data(train, source, variables=variables, one_hot=one_hot, drop=drop)
    held, tested = (None if path is None else read_alike(data, path) for path in (valid, test))
    chosen.load()  # Loading is no part of the time reported.
    report = Report()
    with (
        parallel.workers(workers, scheduler),
        progress_bar() as progress,
        report.timing(f"{chosen.title} learned"),
    ):
        model = api.learn(method, data, valid=held, seconds=seconds, seed=seed, progress=progress, **options)
    names, unit = model.variables, "element" if chosen.keeps_formula else "parameter"
    report.add(f"{counted(len(names), 'variable')}: {listed(names)}", variables=names)
    report.add(f"{counted(model.size, unit)}.", size=model.size, keeps_formula=chosen.keeps_formula)
    report.add(broken_train_rows=len(data.broken_rows))
    if tested:
        report.add_score(score(model, tested.rows), tested.name)
    report.add_saved(model, out)
    report.show(as_json)


@click.command()
@click.option("--seeds", metavar="N", default=5, show_default=True, help="How many times to run it.")
@click.option("--train-rows", metavar="N", type=int, help="How many rows to learn from.  [default: 160]")
@click.option("--uniform", is_flag=True, help="Draw the data uniformly from each formula's models.")
@common.worker_options
@common.json_option
def table(workers: int | None, scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Rerun the slides' experiment, beside its published figures."""
    from psdd_core import parallel
    from psdd_core.experiments.table import rerun

    with parallel.workers(workers, scheduler), progress_bar() as progress:
        results = rerun(**given(options), progress=progress)
    report = Report()
    report.add(results.report(), **results.as_dict())
    report.show(as_json)
