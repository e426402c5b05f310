import json
import math

import numpy as np
import pytest

from psdd_core.experiments import slides_table as table
from psdd_core.experiments.slides_table import COLUMNS, PUBLISHED, Results
from psdd_core.parallel import workers


def test_the_published_rankings_are_the_ones_in_the_slides():
    totals = np.zeros((8, len(COLUMNS), 3))
    published = [len(verdict.published) for verdict in Results(160, False, totals).verdicts()]
    assert published == [8, 8, 8, 4, 8]
    best, average = PUBLISHED[:, 1], PUBLISHED[:, 2]
    assert np.isclose(best - average, math.log(10), atol=0.015).sum() == 6


def test_a_ranking_needs_a_lead_that_the_seeds_agree_on():
    totals = np.zeros((8, len(COLUMNS), 3))
    totals[:3, COLUMNS.index("Average")] = [[5, 6, 7], [-5, -6, -7], [9, -8, 9]]
    verdict = Results(160, False, totals).verdicts()[0]
    assert (verdict.holds, verdict.reversed, verdict.unclear[0]) == (["φ1"], ["φ2"], "φ3")
    assert len(Results(160, False, totals[:, :, :1]).verdicts()[0].unclear) == 8


def test_no_model_beats_the_truth_on_uniform_data():
    row = table.table_row(160, True, ("φ1", 0))
    truth = -70 * math.log(592)
    assert all(1.1 * truth < total < 0.99 * truth for total in row)


def test_a_rerun_fills_every_column():
    with workers(1):
        results = table.rerun(seeds=1, train_rows=10)
    worst, best, average, *_, mean_of_logs = results.totals[:, :, 0].T
    assert np.isfinite(results.totals).all()
    assert ((worst < mean_of_logs) & (mean_of_logs < average) & (average < best)).all()
    assert best - average == pytest.approx(np.minimum(best - average, math.log(10)))
    assert "never published" in results.report()
    assert json.loads(json.dumps(results.as_dict(), allow_nan=False))["published"]["φ8"]["CNet"] == -601.31


def test_the_headline_and_the_leads_follow_the_totals():
    totals = np.full((8, len(COLUMNS), 2), -100.0)
    totals[:3, COLUMNS.index("CLT")], totals[3:5, COLUMNS.index("CNet")] = -125, -80
    results = Results(160, False, totals)
    assert "clearly win 3 of those 24 comparisons and clearly lose 2." in results.headline()
    _, tree, cnet = results.leads()
    assert (tree.y[0], cnet.y[3], cnet.y[0]) == pytest.approx((20, -25, 0))
    assert all((series.y > 0).all() for series in results.leads(published=True))
