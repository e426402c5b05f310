"""The command `query`."""

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report


# An event such as -A is no option.
@click.command(context_settings={"ignore_unknown_options": True})
@common.model_options
@click.argument("event", required=False)
@click.option("--given", metavar="EVIDENCE", default="", help="A formula that is known to hold.")
@click.option("--mpe", is_flag=True, help="Find the most probable world.")
@click.option("--entropy", is_flag=True, help="Give the entropy, in nats.")
@click.option("--count", is_flag=True, help="Count the models.")
@click.option("--draw-rows", metavar="N", type=int, help="Draw this many rows.")
@click.option("--fill", metavar="FILE", help="Fill in this table's missing cells.")
@click.option("--out", metavar="FILE", help="The CSV file for the drawn or filled rows.")
@common.seed_option
@common.json_option
def query(
    model: str,
    vtree: str | None,
    event: str | None,
    given: str,
    mpe: bool,
    entropy: bool,
    count: bool,
    draw_rows: int | None,
    fill: str | None,
    out: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """The probability of the formula EVENT, and other answers. With no question, every marginal."""
    from psdd_core import api
    from psdd_core.files.export import rows_csv
    from psdd_core.files.text import write_whole
    from psdd_core.logic.names import counted

    if event and event.startswith("--"):
        raise click.NoSuchOption(event)
    if (draw_rows is not None) + (fill is not None) != (out is not None):
        raise click.UsageError("--out goes with one of --draw-rows and --fill, and they need it.")
    answers, report = api.query(loaded := api.load(model, vtree), given), Report()
    bar = f" given {given}" if given.strip() else ""
    probability = answers.probability(event or "true")
    report.add(f"Probability of {event}{bar}: {probability:.10g}" if event else "", probability=probability)
    if mpe:
        world = answers.most_probable()
        values = " ".join(f"{name}={value}" for name, value in world.assignment.items())
        report.add(f"Most probable world{bar}: {values}", assignment=world.assignment, exact=world.exact)
        chance = f"{world.probability:.10g}" if world.probability else "below 1e-300"
        report.add(f"Its probability: {chance}", assignment_probability=world.probability)
        report.add(
            _inexact(world.exact, "a more probable world may exist"),
            probability=probability if event else world.probability,
        )
    if entropy:
        nats, exact = answers.entropy()
        report.add(f"Entropy{bar}: {nats:.10g} nats", entropy=nats, entropy_exact=exact)
        report.add(_inexact(exact, "the entropy is estimated from drawn rows"))
    if count:
        report.add(f"Models{bar}: {(models := answers.model_count()):,}", models=str(models))
    if out is not None:
        if draw_rows is not None:
            rows = answers.draw_rows(draw_rows, seed)
        else:
            rows, impossible, exact = answers.fill_missing(fill)
            report.add(
                f"Impossible rows, left as they were: {impossible.sum():,}.",
                impossible_rows=int(impossible.sum()),
            )
            report.add(_inexact(exact, "more probable values may exist"), fill_exact=exact)
        write_whole({out: rows_csv(loaded.variables, rows)})
        report.add(f"Saved {counted(len(rows), 'row')} in {out}.", files=[out])
    if not (event or mpe or entropy or count or out):
        marginals = answers.marginals()
        report.add(
            "\n".join(f"Probability of {name}{bar}: {p:.10g}" for name, p in marginals.items()),
            marginals=marginals,
        )
    report.show(as_json)


def _inexact(exact: bool, consequence: str) -> str:
    return "" if exact else f"This is not exact: the model is not deterministic, so {consequence}."
