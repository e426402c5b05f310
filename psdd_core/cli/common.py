"""The options and the output that commands share."""

from __future__ import annotations

import json
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from psdd_core.progress import watched
from psdd_core.rows import row_or_case

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.scoring import Score
    from psdd_core.progress import Progress
    from psdd_core.tables.dataset import Dataset
    from psdd_core.tables.editing import EditedTable

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


MODEL_HELP = "MODEL is a circuit's .psdd file, a mixture's .zip file, or a Bayesian network's .bif file."

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed", metavar="N", default=0, help="The seed of the random choices.  [default: 0]"
)
out_option = click.option(
    "--out", metavar="STEM", help="Save STEM.psdd and STEM.vtree, or a mixture's STEM.zip."
)
model_options = _together(
    click.argument("model"),
    click.option(
        "--vtree", metavar="FILE", help="The circuit's vtree.  [default: the .vtree beside the .psdd]"
    ),
)
formula_options = _together(
    click.option("--formula", metavar="TEXT", help='What is known to hold, such as "A -> B | ~C".'),
    click.option(
        "--formula-file",
        metavar="FILE",
        help="A file with a formula or DIMACS, or an .sdd beside its .vtree.",
    ),
    click.option(
        "--variables",
        metavar="NAMES",
        default="",
        help="Variables to declare, or names for a table without a header: A,B,C, or 100 for X1 to X100.",
    ),
)
worker_options = _together(
    click.option(
        "--workers", metavar="N", type=int, help="How many processes to use.  [default: one for each core]"
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run the work on the cluster of this Dask scheduler."
    ),
)


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how tables are read. The command gets them as one dictionary, `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        from psdd_core.api.options import ReadingOptions

        arguments["missing"], arguments["column_missing"] = _missing_texts(arguments["missing"])
        names = ReadingOptions.__annotations__
        reading = {name: value for name in names if (value := arguments.pop(name)) not in (None, (), {})}
        return command(reading=reading, **arguments)

    return _together(
        click.option(
            "--header/--no-header",
            default=None,
            help="Whether the first row names the columns.  [default: guessed]",
        ),
        click.option(
            "--header-rows",
            metavar="N",
            type=click.IntRange(0),
            help="How many rows the header has, below any titles.",
        ),
        click.option(
            "--footer-rows",
            metavar="N",
            type=click.IntRange(0),
            help="How many rows at the end are not data.",
        ),
        click.option(
            "--counts",
            metavar="NAME",
            help='The column that says how many cases each row stands for. With "", each row is one case.  '
            "[default: guessed]",
        ),
        click.option(
            "--kind",
            "kinds",
            metavar="NAME=KIND",
            multiple=True,
            callback=_pairs,
            help="Read a column as binary, category, number, ticks (tick boxes) or carried (not modelled).",
        ),
        click.option(
            "--cuts",
            metavar="NAME=X,Y",
            multiple=True,
            callback=_pairs,
            help="The numbers at which a column's bins start.",
        ),
        click.option(
            "--missing",
            metavar="[NAME=]TEXT",
            multiple=True,
            help="A text that means missing: in the column NAME, or else everywhere, in place of NA and ?.",
        ),
        click.option(
            "--decimal", type=click.Choice([".", ","]), help="The decimal mark.  [default: guessed]"
        ),
        click.option("--one-hot", metavar="NAMES", help="Columns that get a variable for each value."),
        click.option("--drop", metavar="NAMES", help="Columns to leave out of the model."),
    )(gathered)


def _missing_texts(arguments: tuple[str, ...]) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """Separate the texts that mean missing in every column from those for one column.

    A name needs a letter or a digit, so that a text such as `<=0` is not taken for NAME=TEXT.

    >>> _missing_texts(("-99", "rating=9", "<=0", "rating="))
    (('-99', '<=0'), {'rating': ['9', '']})
    """
    general, by_column = [], dict[str, list[str]]()
    for argument in arguments:
        name, equals, text = argument.partition("=")
        if equals and any(map(str.isalnum, name)):
            by_column.setdefault(name.strip(), []).append(text.strip())
        else:
            general.append(argument)
    return tuple(general), by_column


def _pairs(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    if wrong := [text for text in texts if "=" not in text]:
        raise click.BadParameter(f"write {option.metavar}, not {wrong[0]}.")
    return tuple((name.strip(), value.strip()) for name, _, value in (text.rpartition("=") for text in texts))


def chosen_formula(text: str | None, file: str | None) -> str | Path | None:
    if text is not None and file is not None:
        raise click.UsageError("Give --formula or --formula-file, not both.")
    return text if file is None else Path(file)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user gave. Leaving out the others lets the library apply its defaults."""
    return {name: value for name, value in options.items() if value is not None}


class Report:
    """What a command found, gathered as lines for people and as JSON for scripts."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._fields: dict[str, object] = {}

    def add(self, line: str = "", **fields: object) -> None:
        """Add a line for people, unless it is empty, and some fields for the JSON."""
        if line:
            self._lines.append(line)
        self._fields |= fields

    @contextmanager
    def timing(self, work: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds = time.perf_counter() - start
        self.add(f"{work} in {seconds:.3f} s.", seconds=seconds)

    def add_variables(self, model: Model) -> None:
        from psdd_core.logic.columns.column import modelled
        from psdd_core.logic.names import counted, listed

        names = [column.name for column in modelled(model.variables, model.columns)]
        count = counted(len(model.variables), "variable")
        if tuple(names) != model.variables:
            count = f"{counted(len(names), 'column')}, as {count}"
        self.add(f"{count}: {listed(names)}", variables=model.variables)

    def add_score(self, score: Score, data: Dataset) -> None:
        from psdd_core.rows import cases_text

        name, unit = data.name, f"{row_or_case(data.counts)}s"
        mean, obeying = score.mean_log_likelihood, score.rows - score.broken_rows
        scored = f"{cases_text(obeying)} of {cases_text(score.rows)} {unit}"
        line = f"{name}: mean log-likelihood {mean:.6f} over {scored}."
        if score.broken_rows:
            broken = cases_text(score.broken_rows)
            line += f" {unit.capitalize()} that break the formula, which the mean leaves out: {broken}."
        if mean == -math.inf:
            line += " The model gives probability 0 to a row that obeys the formula."
        self.add(
            line if obeying else f"{name}: every row is impossible ({cases_text(score.rows)} in all).",
            rows=score.rows,
            impossible_rows=score.impossible_rows,
            broken_rows=score.broken_rows,
            mean_log_likelihood=mean,
        )

    def add_table(self, table: EditedTable, out: str, stem: str) -> None:
        """Save the table in `out`, or under `stem` if that is a folder."""
        path = str(table.save(out, stem))
        self.add(f"Saved {path}.", files=[path])

    def add_saved(self, model: Model, stem: str | None, *, from_table: bool = False) -> None:
        """Save the model, if there is a `stem`. If it came `from_table`, say what it holds of that table."""
        from psdd_core.api import save

        if stem is not None:
            files = [str(path) for path in save(model, stem)]
            self.add(f"Saved {' and '.join(files)}.", files=files)
            if from_table:
                self.add("The model holds column names and values, and its weights can reveal a rare row.")

    def show(self, as_json: bool) -> None:
        click.echo(json.dumps(_strict(self._fields), allow_nan=False) if as_json else "\n".join(self._lines))


def _strict(value: object) -> object:
    """JSON has no infinity and no NaN, so they become null."""
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar(work: str = "") -> Iterator[Progress]:
    """Show progress on standard error once the work has taken a second. A log file gets a line every 5 s.

    For work of unknown length, give its name as `work`. The time is then shown without a bar.
    """
    from tqdm import tqdm

    layout = "{elapsed} {desc}" if work else "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    bar = tqdm(desc=work, total=1, delay=1, leave=False, mininterval=0, miniters=0, bar_format=layout)
    done, fraction_done = threading.Event(), 0.0

    def progress(fraction: float, message: str) -> None:
        nonlocal fraction_done
        fraction_done, bar.desc = min(max(fraction, 0), 1), message

    def redraw() -> None:  # on a timer, so that the time moves even while no progress is reported
        pause = 0.1
        while not done.wait(pause):
            if bar.update(fraction_done - bar.n) and not sys.stderr.isatty():
                pause = 5

    (clock := threading.Thread(target=redraw, daemon=True)).start()
    try:
        with watched(progress) as callback:
            yield callback
    finally:
        done.set()
        clock.join()
        bar.close()
