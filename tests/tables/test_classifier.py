import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import psdd_core as psdd


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_own_checks():
    results = check_estimator(psdd.PsddClassifier("clt"), on_fail=None)
    assert len(results) > 40
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


def test_a_frame_needs_no_preparation(shared):
    frame = pd.read_csv(shared / "tables" / "penguins.train.csv")
    classifier = psdd.PsddClassifier(options={"members": 2})
    assert cross_val_score(classifier, frame.drop(columns="species"), frame.species, cv=2).mean() > 0.85


@pytest.mark.parametrize("classes", [["NA", "EU"], ["a", "A"], [10, 2], [True, False], ["yes", "y"]])
def test_classes_come_back_as_they_were(classes):
    rows, y = [["u"], ["v"]] * 5, classes * 5
    assert psdd.PsddClassifier("clt").fit(rows, y).predict(rows).tolist() == y


def test_a_feature_that_counts_up_is_no_row_label():
    rows = np.arange(40)[:, None]
    assert psdd.PsddClassifier("clt").fit(rows, rows[:, 0] >= 20).predict([[3], [37]]).tolist() == [
        False,
        True,
    ]


def test_the_formula_binds_the_prediction():
    rows = pd.DataFrame({"sky": ["rain", "sun", "fog", "sun"], "cold": [1, 0, 1, 0]})
    classifier = psdd.PsddClassifier("strudel", formula="sky = fog -> cold\nsky = rain -> wet", seconds=0.1)
    classifier.fit(rows, pd.Series(["yes", "no", "no", "no"], name="wet"))
    rain, lawless = classifier.predict_proba(pd.DataFrame({"sky": ["rain", "fog"], "cold": [0, 0]}))
    assert rain.tolist() == [0, 1]
    assert np.isclose(lawless[1], psdd.query(classifier.model_).probability("wet"))
