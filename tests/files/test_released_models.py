"""A model with columns, saved by the release before bins kept their contents, answers as it did then."""

from pathlib import Path

import pytest

import psdd_core as psdd
from psdd_core.tables.filling import fill_table
from tests.command_line import saved

pytestmark = pytest.mark.usefixtures("cli")

ROWS = b"sky,kids,km,wet\nrain,0,3,\nsun,,40,no\n,2,,yes\nfog,1,,\n"


def test_a_released_model_scores_fills_and_draws_as_it_did():
    model = psdd.load(Path(__file__).parent / "released" / "trips.psdd")
    rows = psdd.read_data(saved(ROWS, "new.csv"), like=model)
    assert psdd.score_rows(model, rows).log_likelihoods == pytest.approx(
        [-3.107284759459738, -1.556790079136133, -1.4442937245598322, -2.4527126343800543]
    )
    assert fill_table(model, rows).table.content == (
        b"sky,kids,km,wet\nrain,0,3,yes\nsun,1,40,no\nrain,2,21,yes\nfog,1,21,no\n"
    )
    assert psdd.query(model).draw_table(3).content == (
        b"sky,kids,km,wet\nsun,0,40,yes\nfog,2,10,no\nsun,1,10,yes\n"
    )
    assert psdd.query(model, "km = 34").probability("wet") == pytest.approx(0.30367752166532663)
