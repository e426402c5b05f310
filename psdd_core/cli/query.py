"""The command `query`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.answers import Answers


# Unknown options are let through, since an event such as -A looks like one.
@click.command(epilog=common.MODEL_HELP, context_settings={"ignore_unknown_options": True})
@common.model_options
@click.argument("event", required=False)
@click.option(
    "--given",
    metavar="EVIDENCE",
    default="",
    help="A formula that is known to hold. Every answer is conditional on it.",
)
@click.option(
    "--why", is_flag=True, help="Show how each piece of the evidence moves the probability of EVENT."
)
@click.option("--mean", metavar="NAME", help="Give the expected value of this number column.")
@click.option("--joint", metavar="NAMES", help="Give the joint distribution of these columns.")
@click.option(
    "--telling", metavar="NAME", help="Rank the other columns by how much they tell about this one."
)
@click.option("--dependences", is_flag=True, help="List the pairs of columns that depend on each other.")
@click.option("--divergence", metavar="OTHER", help="Give the divergence KL(MODEL ‖ OTHER), in nats.")
@click.option("--mpe", is_flag=True, help="Find the most probable world.")
@click.option("--top", metavar="N", type=int, help="Find the N most probable worlds.")
@click.option("--entropy", is_flag=True, help="Give the entropy, in nats.")
@click.option("--count", is_flag=True, help="Count the worlds that the model allows.")
@click.option("--draw-rows", metavar="N", type=int, help="Draw this many rows.")
@click.option("--fill", metavar="FILE", help="Fill in this table's missing cells.")
@common.table_options
@click.option("--out", metavar="FILE", help="The file for the drawn or filled rows.")
@common.seed_option
@common.json_option
def query(
    model: str,
    vtree: str | None,
    event: str | None,
    given: str,
    why: bool,
    draw_rows: int | None,
    fill: str | None,
    reading: dict[str, Any],
    out: str | None,
    seed: int,
    as_json: bool,
    **questions: Any,
) -> None:
    """Ask a model for probabilities and other answers.

    EVENT is a formula whose probability is wanted. In it, | means "or": for a conditional probability, put
    the evidence in --given. With no question, the probability of every value is printed.
    """
    from psdd_core import api

    if event and event.startswith("--"):
        raise click.NoSuchOption(event)
    if (draw_rows is not None) + (fill is not None) != (out is not None):
        raise click.UsageError("--out goes with one of --draw-rows and --fill, and they need it.")
    if reading and fill is None:
        raise click.UsageError("The options that say how to read a table go with --fill.")
    if why and not (event and given.strip()):
        raise click.UsageError("--why needs an EVENT, and evidence in --given.")
    answers = Answers(api.query(api.load(model, vtree), given), given)
    asked = {name: value for name, value in questions.items() if value is not None and value is not False}
    for name, value in asked.items():
        # Each question's option has the name of the method that answers it. A flag passes no argument.
        getattr(answers, name)(*([] if value is True else [value]))
    if event:
        answers.probability(event)
    if event and why:
        answers.why(event)
    if out is not None and draw_rows is not None:
        answers.report.add_table(answers.query.draw_table(draw_rows, seed), out, "drawn")
    elif out is not None and fill is not None:
        answers.fill(fill, reading, out)
    if not (event or asked or out):
        answers.distributions()
    answers.report.show(as_json)
