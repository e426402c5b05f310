"""Numbers in bins: drawing within a bin, filling in the expected value, and what a saved model holds."""

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.files.models import model_files, read_model
from psdd_core.tables.filling import fill_table
from tests.command_line import saved

pytestmark = pytest.mark.usefixtures("cli")

COUNTS = {"pseudocount": 0, "marginalize": 0, "compress": "none"}
RNG = np.random.default_rng(0)
COLUMNS = {
    "normal": RNG.normal(50, 10, 600).round(1),
    "skewed": RNG.lognormal(3, 1.5, 600).round(),
    "mostly zero": np.where(RNG.random(600) < 0.6, 0, RNG.exponential(500, 600).round(2)),
    "heaped": np.where(RNG.random(600) < 0.5, RNG.integers(2, 8, 600) * 10, RNG.integers(18, 80, 600)),
    "tiny": RNG.normal(0, 1e-9, 600),
    "huge": RNG.integers(10**14, 10**14 + 500, 600),
    "quarters": RNG.integers(0, 200, 600) / 4,
    "few": RNG.normal(0, 1, 80).round(2),
}


def filled(model, rows):
    return fill_table(model, psdd.read_data(rows, like=model))


def kolmogorov_distance(first, second):
    points = np.union1d(first, second)
    ours, theirs = (np.sort(side).searchsorted(points, "right") / len(side) for side in (first, second))
    return abs(ours - theirs).max()


@pytest.mark.parametrize("name", COLUMNS)
def test_drawn_numbers_are_distributed_like_the_real_ones(name):
    real = COLUMNS[name]
    model = read_model(
        model_files(psdd.sample(train=psdd.read_data({"x": real}, kinds={"x": "number"}), **COUNTS))
    )
    drawn = psdd.query(model).draw_table(5000).frame().x.to_numpy()
    assert kolmogorov_distance(real, drawn) < 0.05
    assert real.min() <= drawn.min() and drawn.max() <= real.max()
    for step in 1, 0.25:
        assert (drawn % step == 0).all() == (real % step == 0).all()
    assert model.columns[0].mean(list(psdd.query(model).distributions()["x"].values())) == pytest.approx(
        real.mean(), abs=0.02 * real.std()
    )


@pytest.mark.parametrize("more", ["", "kids = 3 | kids = 4 -> true", "kids <= 13 -> true"])
def test_drawn_and_filled_counts_are_counts(more):
    kids = np.arange(56) % 14
    model = psdd.sample(f"kids = 0 <-> ~parent\n{more}", train={"kids": kids, "parent": kids > 0})
    drawn = psdd.query(model).draw_table(3000).frame()
    assert set(drawn.kids) <= set(range(14)) and ((drawn.kids > 0) == (drawn.parent == "True")).all()
    result = filled(model, {"kids": [None, None], "parent": [False, True]}).table.frame()
    assert result.kids[0] == 0 and result.kids[1] in (6, 7, 8)


def test_evidence_may_ask_for_a_bin_that_no_training_row_is_in():
    model = psdd.sample("age < 18 -> ~drives", train={"age": range(20, 60), "drives": [0, 1] * 20})
    assert set(psdd.query(model, "age < 18").draw_table(20).frame().age) == {17}


def test_a_gap_gets_its_expected_value_and_says_how_sure_it_is():
    table = pd.DataFrame({"group": ["a"] * 60 + ["b"] * 60, "x": [*range(55), *range(203, 208), *range(60)]})
    model = psdd.sample(train=psdd.read_data(table, cuts={"x": [20, 55, 100]}), **COUNTS)
    result = filled(model, {"group": ["a", "b", None], "x": [None, None, 205]})
    means, spreads = table.groupby("group").x.mean(), table.groupby("group").x.std(ddof=0)
    assert result.table.frame().x[:2].tolist() == pytest.approx(means.tolist(), abs=0.5)
    first, second, third = result.cells()
    assert [first.spread, second.spread] == pytest.approx(spreads.tolist(), rel=0.05)
    assert (third.name, third.value, third.probability, third.spread) == ("group", "a", 1, None)
    prediction = psdd.predict(model, table, "x")
    assert prediction.expected == pytest.approx(means[table.group].tolist(), abs=0.01)
    assert prediction.mean_error == pytest.approx((spreads**2).mean() ** 0.5, rel=0.001)
    assert "expected x" in prediction.table.frame()


def test_an_expected_value_that_the_formula_forbids_gives_way_to_the_nearest_allowed_number():
    hours = [*range(0, 10), *range(20, 30)] * 3
    model = psdd.sample("hours < 10 | hours >= 20", train={"hours": hours, "day": [0, 1, 1] * 20})
    assert filled(model, {"hours": [None], "day": [1]}).table.frame().hours[0] in (9, 20)


def test_no_saved_figure_is_one_rows_own_value():
    salaries = [*(30_000 + 137 * np.arange(99) ** 1.5).round(), 987_654]
    model = psdd.sample("salary > 500000 -> boss", train={"salary": salaries, "boss": [0] * 99 + [1]})
    assert b"98765" not in model_files(model)["circuit.psdd"].split(b"\npsdd")[0]
    assert set(psdd.query(model, "salary > 500000").draw_table(50).frame().salary) == {500_001}


def test_filling_says_which_gaps_stay_and_which_texts_it_replaced():
    regions = {
        "id": [f"p{n}" for n in range(30)],
        "region": ["EU", "APAC", "EU"] * 10,
        "paid": [1, 0, 1] * 10,
    }
    model = psdd.sample(train=regions, **COUNTS)
    result = filled(model, saved(b"id,region,paid\np1,NA,1\n,EU,NaN\np3,,0\np4,EU,0\n", "new.csv"))
    assert result.table.content == b"id,region,paid\np1,NA,1\n,EU,1\np3,APAC,0\np4,EU,0\n"
    impossible, replaced, left, carried = result.notes
    assert impossible.endswith("possible: 4.") and replaced.startswith("Replaced 1 cell")
    assert left.startswith("In region, left 1 cell with NA") and "1 gap in id" in carried


def test_units_and_tick_boxes_are_filled_and_drawn_as_the_table_writes_them():
    lines = [f"{1000 + 50 * n} cc,{['Dog;Cat', 'Cat;Dog', 'Fish', 'Dog'][n % 4]}" for n in range(40)]
    model = psdd.sample(train=saved("\n".join(["engine,pets", *lines]).encode(), "cars.csv"), **COUNTS)
    engine, pets = filled(model, saved(b"engine,pets\n,Dog\n1500 cc,?\n", "new.csv")).cells()
    assert engine.value.endswith(" cc") and set(pets.value.split(";")) <= {"Dog", "Cat", "Fish"}
    drawn = psdd.query(model).draw_table(50)
    assert drawn.body.names == ("engine", "pets") and drawn.content.count(b" cc") == 50
    assert psdd.score(model, saved(drawn.content, "drawn.csv")).impossible_rows == 0


def test_predictions_are_weighted_by_counts_and_keep_the_columns_type():
    table = pd.DataFrame({"smoker": [1, 1, 0, 0], "cough": [1, 0, 1, 0], "Freq": [90, 10, 20, 880]})
    prediction = psdd.predict(psdd.sample(train=table, **COUNTS), table, "cough")
    assert prediction.predicted == [1, 1, 0, 0] and prediction.accuracy == pytest.approx(0.97)
    assert prediction.confusion.tolist() == [[880, 10], [20, 90]]
    assert [group.observed for group in prediction.calibration] == pytest.approx([20 / 900, 0.9])


def test_a_model_that_learned_decimal_commas_reads_its_own_drawn_rows():
    lines = "".join(f"{'ab'[n % 2]};{n},{n * 37 % 1000:03}\n" for n in range(1, 90))
    model = psdd.sample(train=saved(f"place;x\n{lines}".encode(), "german.csv"))
    for seed in range(5):
        drawn = saved(psdd.query(model).draw_table(2, seed).content, "drawn.csv")
        assert (psdd.read_data(drawn, like=model).rows == psdd.query(model).draw_rows(2, seed)).all()
