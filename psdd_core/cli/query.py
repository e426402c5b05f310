"""The command `query`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, progress_bar

if TYPE_CHECKING:
    from psdd_core.api.query import Query
    from psdd_core.circuit.queries import World


# An event such as -A is no option.
@click.command(context_settings={"ignore_unknown_options": True})
@common.model_options
@click.argument("event", required=False)
@click.option("--given", metavar="EVIDENCE", default="", help="A formula that is known to hold.")
@click.option("--mpe", is_flag=True, help="Find the most probable world.")
@click.option("--top", metavar="N", type=int, help="Find the N most probable worlds.")
@click.option("--entropy", is_flag=True, help="Give the entropy, in nats.")
@click.option("--count", is_flag=True, help="Count the models.")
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
    mpe: bool,
    top: int | None,
    entropy: bool,
    count: bool,
    draw_rows: int | None,
    fill: str | None,
    reading: dict[str, Any],
    out: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """The probability of the formula EVENT, and other answers. With no question, that of every value."""
    from psdd_core import api

    if event and event.startswith("--"):
        raise click.NoSuchOption(event)
    if (draw_rows is not None) + (fill is not None) != (out is not None):
        raise click.UsageError("--out goes with one of --draw-rows and --fill, and they need it.")
    if reading and fill is None:
        raise click.UsageError("The options that say how to read a table go with --fill.")
    answers, report = api.query(api.load(model, vtree), given), Report()
    bar = f" given {given}" if given.strip() else ""
    # Of all the answers, only a count does not refuse impossible evidence by itself.
    probability = answers.probability(event or "true") if event or count else 1.0
    report.add(f"Probability of {event}{bar}: {probability:.10g}" if event else "", probability=probability)
    if mpe:
        world = answers.most_probable()
        report.add(f"Most probable world{bar}: {_values(world)}", assignment=world.assignment)
        report.add(f"Its probability: {_chance(world)}", assignment_probability=world.probability)
        report.add(_inexact(world.exact, "a more probable world may exist"), exact=world.exact)
        report.add(probability=probability if event else world.probability)
    if top is not None:
        worlds = answers.top_worlds(top)
        lines = [f"{place}. {_chance(world)}  {_values(world)}" for place, world in enumerate(worlds, 1)]
        report.add("\n".join([f"Most probable worlds{bar}:", *lines]), worlds=[w._asdict() for w in worlds])
        sure = sum(world.exact for world in worlds)
        missed = f"more probable worlds may be missing from place {sure + 1} on"
        report.add(_inexact(sure == len(worlds), missed), top_exact=sure == len(worlds))
    if entropy:
        nats, exact = answers.entropy()
        report.add(f"Entropy{bar}: {nats:.10g} nats", entropy=nats, entropy_exact=exact)
        report.add(_inexact(exact, "the entropy is estimated from drawn rows"))
    if count:
        report.add(f"Models{bar}: {(models := answers.model_count()):,}", models=str(models))
    if out is not None and draw_rows is not None:
        report.add_table(answers.draw_table(draw_rows, seed), out, "drawn")
    elif out is not None:
        with progress_bar() as progress:
            table, impossible, exact = answers.fill_table(fill, progress, **reading)
        report.add(f"Cells filled in: {table.filled_cells:,}.", filled_cells=table.filled_cells)
        left = int(impossible.sum())
        report.add(f"Impossible rows, left as they were: {left:,}.", impossible_rows=left)
        report.add(_inexact(exact, "more probable values may exist"), fill_exact=exact)
        report.add_table(table, out, "filled")
    if not (event or mpe or entropy or count or out) and top is None:
        report.add(
            "\n".join(_distribution_lines(answers, bar)),
            marginals=answers.marginals(),
            distributions=answers.distributions(),
            impossible=answers.impossible_values(),
        )
    report.show(as_json)


def _distribution_lines(answers: Query, bar: str) -> Iterator[str]:
    impossible = answers.impossible_values()
    for name, chances in answers.distributions().items():
        is_truth = list(chances) == [0, 1] and name in answers.model.variables
        for value, chance in list(chances.items())[is_truth:]:
            said = name if is_truth else _cell(name, value, " ")
            yield f"Probability of {said}{bar}: {chance:.10g}" + " (impossible)" * (
                value in impossible.get(name, ())
            )


def _values(world: World) -> str:
    plain = all(isinstance(value, int) for value in world.assignment.values())
    return (" " if plain else ", ").join(
        _cell(name, value, "" if plain else " ") for name, value in world.assignment.items()
    )


def _cell(name: str, value: object, space: str) -> str:
    text = "?" if value is None else str(value)
    if text.startswith(tuple("<>≤≥")):
        return f"{name} {text}"
    return f"{name} in {text}" if text.startswith(tuple("[(")) else f"{name}{space}={space}{text}"


def _chance(world: World) -> str:
    return f"{world.probability:.10g}" if world.probability else "below 1e-300"


def _inexact(exact: bool, consequence: str) -> str:
    return "" if exact else f"This is not exact: the model is not deterministic, so {consequence}."
