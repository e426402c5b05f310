"""The table's frequencies under evidence, against pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from psdd_core.experiments.frequencies import CountedRows
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_bytes

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "sky": RNG.choice(["fog", "rain", "sun", None], 200),
        "coat": RNG.choice(["long", "short", None], 200),
        "floor": RNG.choice([1, 2, 3, 4, np.nan], 200),
    }
)
DATA = Dataset.of(table_from_bytes(FRAME.to_csv().encode()))
SKY, COAT, FLOOR = FRAME.sky, FRAME.coat, FRAME.floor
MATCHING = {
    "true": FRAME.index >= 0,
    "false": FRAME.index < 0,
    "sky = rain": SKY == "rain",
    "sky != rain": SKY.isin(["fog", "sun"]),
    "coat = long & floor < 3": (COAT == "long") & (FLOOR < 3),
    "sky = sun | coat = short": (SKY == "sun") | (COAT == "short"),
    "sky = sun & sky = fog": FRAME.index < 0,
}


@pytest.mark.parametrize("counts", [None, RNG.integers(0, 1000, 200) / 2])
@pytest.mark.parametrize("evidence", MATCHING)
def test_a_row_matches_only_if_its_own_cells_make_the_evidence_true(evidence, counts):
    table = CountedRows.of(replace(DATA, counts=counts))
    matches = table.matching(parse_over(evidence, DATA.formula.variables, DATA.formula.columns))
    expected = FRAME.assign(cases=1 if counts is None else counts)[MATCHING[evidence]]
    assert matches.rows == expected.cases.sum()
    for name in FRAME:
        by_value = expected.groupby(name).cases.sum().reindex(sorted(FRAME[name].dropna().unique()))
        assert matches.value_counts[name].tolist() == by_value.fillna(0).tolist()
