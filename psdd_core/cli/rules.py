"""The command `rules`."""

from typing import Any

import click

from psdd_core.cli import common
from psdd_core.cli.common import Report, chosen_formula


@click.command()
@click.option("--data", metavar="FILE", required=True, help="The table to search.")
@common.table_options
@common.formula_options
@common.json_option
def rules(
    data: str,
    reading: dict[str, Any],
    formula: str | None,
    formula_file: str | None,
    variables: str,
    as_json: bool,
) -> None:
    """Suggest short rules that a table obeys without exception.

    Only rules that chance would not explain are listed, the most telling first. Rules that follow from
    --formula are left out.
    """
    from psdd_core import api
    from psdd_core.rows import cases_text

    dataset = api.read_data(data, chosen_formula(formula, formula_file), variables=variables, **reading)
    found, report = api.rules(dataset), Report()
    report.add(rules=[{"formula": rule.formula, "rows": rule.rows} for rule in found])
    for rule in found:
        report.add(
            f"{rule.formula}  ({cases_text(rule.rows)} {'rows' if dataset.counts is None else 'cases'})"
        )
    if not found:
        report.add("Found no short rule that holds without exception and that chance would not explain.")
    report.show(as_json)
