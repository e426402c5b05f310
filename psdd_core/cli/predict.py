"""The command `predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report
from psdd_core.figures import fixed, probability

if TYPE_CHECKING:
    from psdd_core.tables.prediction import Prediction

_SHOWN = 10
"""The most rows, or values of a confusion matrix, that are printed."""


@click.command(epilog=common.MODEL_HELP)
@common.model_options
@click.option("--data", metavar="FILE", required=True, help="The rows to predict for.")
@click.option("--column", metavar="NAME", required=True, help="The column to predict. The table may lack it.")
@common.table_options
@click.option("--calibration", is_flag=True, help="Show how often predictions of each probability came true.")
@click.option("--out", metavar="FILE", help="Save the table with predictions and probabilities added.")
@common.json_option
def predict(
    model: str,
    vtree: str | None,
    data: str,
    column: str,
    reading: dict[str, Any],
    calibration: bool,
    out: str | None,
    as_json: bool,
) -> None:
    """Predict a column of a table from its other columns."""
    from psdd_core import api
    from psdd_core.logic.names import counted
    from psdd_core.rows import cases_text

    found, report = api.predict(api.load(model, vtree), data, column, **reading), Report()
    report.add(f"Predicted {found.column.name} in {counted(found.rows, 'row')}.", rows=found.rows)
    if impossible := found.predicted.count(None):
        line = f"No prediction for {counted(impossible, 'row')} whose other cells the model rules out"
        report.add(f"{line}." if found.accuracy is None else f"{line}. They count as wrong.")
    report.add(values=found.values, impossible_rows=impossible)
    if found.expected is not None:
        report.add(expected=found.expected.tolist())
    if (error := found.mean_error) is not None:
        report.add(f"Root mean square error of the expected values: {error:.4g}.", mean_error=error)
    if found.accuracy is not None and found.log_loss is not None:
        line = f"Accuracy {fixed(found.accuracy)}, log loss {fixed(found.log_loss)}."
        report.add(line, accuracy=found.accuracy, log_loss=found.log_loss, confusion=found.confusion.tolist())
        report.add(calibration=[group._asdict() for group in found.calibration])
        if len(found.values) <= _SHOWN:
            counts = [
                [value, *map(cases_text, row)]
                for value, row in zip(found.values, found.confusion, strict=True)
            ]
            report.add(_aligned([["true \\ predicted", *found.values], *counts]))
    elif out is None:
        for row, place in enumerate(found.places[:_SHOWN]):
            if place >= 0:
                line = f"Row {row + 1}: {found.values[place]}, with probability "
                line += probability(found.probabilities[row, place])
                report.add(
                    line if found.expected is None else f"{line}; expected value {found.expected[row]:.6g}"
                )
        if found.rows > _SHOWN:
            report.add("--out saves every row's prediction.")
    if calibration:
        report.add(_calibration_table(found))
    if out is not None:
        report.add_table(found.table, out, "predicted")
    report.show(as_json)


def _calibration_table(found: Prediction) -> str:
    from psdd_core.rows import cases_text

    if not found.calibration:
        return f"Calibration needs rows that have a value for {found.column.name}."
    rows = [
        [fixed(predicted), fixed(observed), f"{fixed(low)} to {fixed(high)}", cases_text(cases)]
        for predicted, observed, low, high, cases in found.calibration
    ]
    return _aligned([["Predicted", "Came true", "95% interval", "Predictions"], *rows])


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)
