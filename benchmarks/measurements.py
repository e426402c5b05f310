"""Tables of mostly numbers: predicting, filling and drawing, beside scikit-learn with its default settings.

    python -m benchmarks.measurements [--tables clusters wine] [--learner guided] [--seconds 5] [--seed 1]

Some tables ship inside scikit-learn, and the others are generated from the seed. Every fourth row is held
out. Our learner gets the training rows with no options, and is not told which column will be asked.
"""

import argparse
import logging
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn import datasets
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import psdd_core as psdd

HIDDEN_SHARE = 0.15
DRAWN_ROWS = 20_000


def clusters(rng: np.random.Generator) -> pd.DataFrame:
    """Five measurements of two classes, each of which has two clusters. One measurement is skewed."""
    measured, label = datasets.make_classification(
        3000, 5, n_informative=4, n_redundant=1, flip_y=0.03, random_state=int(rng.integers(2**31))
    )
    measured += rng.normal(0, 0.15, measured.shape)
    measured[:, 0] = np.exp(measured[:, 0] / 2)
    return pd.DataFrame(measured.round(3), columns=list("abcde")).assign(target=label)


def curves(rng: np.random.Generator) -> pd.DataFrame:
    """Six measurements, two of them whole numbers, that follow curves in two hidden causes."""
    u, v = rng.uniform(0, 1, (2, 2000))
    exact = {"a": u, "b": v, "c": u * v, "d": np.sin(5 * u), "e": np.exp(2 * v + u), "f": (u - v) ** 2}
    table = pd.DataFrame({name: x + rng.normal(0, 0.2 * x.std(), len(x)) for name, x in exact.items()}).round(
        3
    )
    table[["a", "e"]] = (table[["a", "e"]] * 60).round().astype(int)
    return table.assign(target=(np.sin(6 * u) + 2 * v + rng.normal(0, 0.3, len(u)) > 1).astype(int))


GENERATED: dict[str, Callable[[np.random.Generator], pd.DataFrame]] = {"clusters": clusters, "curves": curves}
SHIPPED = ("iris", "wine", "breast_cancer")


def filling_error(filled: pd.DataFrame, truth: pd.DataFrame, hidden: pd.DataFrame) -> float:
    """The root mean square error over the hidden cells, in standard deviations of their columns."""
    errors = (filled[hidden.columns].to_numpy(float) - truth[hidden.columns]) / truth[hidden.columns].std()
    return float(np.sqrt((errors.to_numpy()[hidden.to_numpy()] ** 2).mean()))


def measure(
    table: pd.DataFrame, learner: str, seconds: float | None, rng: np.random.Generator
) -> list[float]:
    held_out = np.arange(len(table)) % 4 == 3
    train, test, numbers = table[~held_out], table[held_out].reset_index(drop=True), table.columns[:-1]
    hidden = pd.DataFrame(rng.random(test[numbers].shape) < HIDDEN_SHARE, columns=numbers)
    with_gaps = test.mask(hidden.assign(target=False))

    boosting = HistGradientBoostingClassifier().fit(train[numbers], train.target)
    imputer = IterativeImputer(ExtraTreesRegressor(30, random_state=0), max_iter=3, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # The imputer warns that its rounds ran out.
        imputed = imputer.set_output(transform="pandas").fit(train).transform(with_gaps)

    model = psdd.learn(learner, train, seconds=seconds)
    answers = psdd.query(model)
    drawn = answers.draw_table(DRAWN_ROWS).frame()
    return [
        boosting.score(test[numbers], test.target),
        psdd.predict(model, test, "target").accuracy or 0.0,
        filling_error(imputed, test, hidden),
        filling_error(answers.fill_table(with_gaps).table.frame(), test, hidden),
        max(ks_2samp(drawn[name].astype(float), train[name]).statistic for name in numbers),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=[*GENERATED, *SHIPPED], choices=[*GENERATED, *SHIPPED])
    parser.add_argument("--learner", default="ensemble")
    parser.add_argument("--seconds", type=float, help="by default the learner's own limit")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| | Accuracy: boosting | ours | Filling error: extra trees | ours | Largest Kolmogorov distance |")
    print("|---" + "|--:" * 5 + "|")
    for name in arguments.tables:
        rng = np.random.default_rng(arguments.seed)
        shipped = name in SHIPPED
        table = getattr(datasets, f"load_{name}")(as_frame=True).frame if shipped else GENERATED[name](rng)
        figures = measure(table, arguments.learner, arguments.seconds, rng)
        print(f"| {name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|", flush=True)


if __name__ == "__main__":
    main()
