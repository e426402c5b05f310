"""Predicting one column of an ordinary table, beside scikit-learn with its default settings.

    python -m benchmarks.prediction FOLDER [--tables titanic wine] [--seconds 5] [--validation]

FOLDER/tables holds NAME.train.csv and NAME.test.csv; the other tables ship inside scikit-learn, and every
fourth row is held out. Our learners get the table with no options, and are not told which column will be
asked. The peers get the same columns, as scaled numbers and one-hot categories. For tuning, --validation
scores every fourth training row and leaves the test rows alone.
"""

import argparse
import logging
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import psdd_core as psdd

ASKED = {"titanic": "survived", "penguins": "species", "adult": "income"}
SHIPPED = ("iris", "wine", "breast_cancer", "digits")
PEERS = {
    "most common": DummyClassifier,
    "logistic regression": LogisticRegression,
    "gradient boosting": HistGradientBoostingClassifier,
}


def load(folder: Path, name: str, validation: bool) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    def split(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        held = np.arange(len(rows)) % 4 == 3
        return rows[~held], rows[held]

    if name in SHIPPED:
        train, test = split(getattr(datasets, f"load_{name}")(as_frame=True).frame)
    else:
        train, test = (
            pd.read_csv(folder / "tables" / f"{name}.{part}.csv", na_values="?") for part in ("train", "test")
        )
    return *(split(train) if validation else (train, test)), ASKED.get(name, "target")


def peer(classifier: Any, train: pd.DataFrame, test: pd.DataFrame, asked: str) -> tuple[float, float]:
    """Its accuracy and log loss."""
    given = train[[c.name for c in psdd.read_data(train).columns if c.variables and c.name != asked]]
    numbers = list(given.select_dtypes("number"))
    preparation = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(given.columns.drop(numbers))),
    )
    with warnings.catch_warnings(action="ignore"):  # that the default steps ran out
        model = make_pipeline(preparation, classifier()).fit(given, train[asked])
    rows, truth = test[given.columns], test[asked]
    return model.score(rows, truth), log_loss(truth, model.predict_proba(rows), labels=model.classes_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="+", default=list(ASKED), choices=[*ASKED, *SHIPPED])
    parser.add_argument("--learners", nargs="+", default=["guided", "ensemble"])
    parser.add_argument("--seconds", type=float, help="for each learner; by default its own")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("Accuracy (log loss), and for our learners the seconds to learn + to predict.\n")
    print("| table |", " | ".join(names := [*PEERS, *arguments.learners]), "|")
    print("|---" * (len(names) + 1) + "|")
    for name in arguments.tables:
        train, test, asked = load(arguments.folder, name, arguments.validation)
        cells = ["{:.3f} ({:.3f})".format(*peer(each, train, test, asked)) for each in PEERS.values()]
        for learner in arguments.learners:
            start = time.perf_counter()
            model = psdd.learn(learner, train, seconds=arguments.seconds)
            learned = time.perf_counter()
            found = psdd.predict(model, test, asked)
            seconds = f"{learned - start:.0f} + {time.perf_counter() - learned:.1f} s"
            cells.append(f"{found.accuracy:.3f} ({found.log_loss:.3f}), {seconds}")
        print(f"| {name}, {asked} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
