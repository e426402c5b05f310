"""Prediction as a scikit-learn classifier."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from psdd_core.api.inputs import FormulaLike, read_data
from psdd_core.api.learn import learn
from psdd_core.api.options import MethodName
from psdd_core.api.score import predict
from psdd_core.errors import PsddError
from psdd_core.logic.columns.spellings import TRUTH_WORDS, folded
from psdd_core.logic.names import numbered
from psdd_core.rows import MISSING, Floats
from psdd_core.tables.body import unused
from psdd_core.tables.cells import MISSING_MARKS
from psdd_core.tables.prediction import joint_log_likelihoods

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_consistent_length, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError('The classifier needs scikit-learn: pip install "psdd-explorer[sklearn]"') from error


class PsddClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that learns the joint distribution of X and y.

    X may hold categories, numbers and missing cells, with no encoding or imputation. After `fit`, the learned
    model is `model_`, which `query` and `save` accept.

    Args:
        method: The learner, as for `learn`.
        formula: What is known to hold. It calls y by its name, or `target` if y has none.
        seconds: The learner's time limit.
        random_state: The seed, or a NumPy `RandomState`.
        reading: Options of `read_data`, such as `{"kinds": {"zip": "category"}}`.
        options: Options of `learn`, such as `{"members": 8}`.

    >>> X = pd.DataFrame({"sky": ["rain", "sun", "fog", "rain"]})
    >>> PsddClassifier("guided", formula="sky = rain <-> target").fit(X, [1, 0, 0, 1]).predict(X).tolist()
    [1, 0, 0, 1]
    """

    def __init__(
        self,
        method: MethodName = "ensemble",
        *,
        formula: FormulaLike = None,
        seconds: float | None = None,
        random_state: Any = 0,
        reading: dict[str, Any] | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.method, self.formula, self.seconds = method, formula, seconds
        self.random_state, self.reading, self.options = random_state, reading, options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows X and their classes y. Row i counts as `sample_weight[i]` cases."""
        table = self._table(X, reset=True)
        name = y.name if isinstance(getattr(y, "name", None), str) else "target"
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table, y)
        check_classification_targets(y)
        weights = None if sample_weight is None else _checked_weights(sample_weight, len(table))
        if weights is not None:  # a row of weight 0 must not even add a value to its column
            table, y, weights = table[weights > 0].copy(), y[weights > 0], weights[weights > 0]
        self.classes_, places = np.unique(y, return_inverse=True)
        labels = [str(label) for label in self.classes_]
        # Classes such as NA, or a and A, would not survive as the cells of a table.
        spellings = set(map(folded, labels)) - MISSING_MARKS
        self.labels_ = labels if len(spellings) == len(labels) else [f"class {i}" for i in range(len(labels))]
        binary = spellings <= TRUTH_WORDS.keys() and len({*map(TRUTH_WORDS.get, spellings)}) == len(labels)
        self.target_ = unused(name, list(table.columns))
        # The target goes first, since a first column that counts up 0, 1, 2, … is taken for row labels.
        table.insert(0, self.target_, np.array(self.labels_, object)[places])
        # A feature that happens to be called `count` is still a feature.
        reading: dict[str, Any] = {"counts": "", **(self.reading or {})}
        if weights is not None:
            reading["counts"] = unused("sample_weight", list(table.columns))
            table[reading["counts"]] = weights
        reading["kinds"] = {self.target_: "binary" if binary else "category", **reading.get("kinds", {})}
        seed = self.random_state
        self.model_ = learn(
            self.method,
            read_data(table, self.formula, **reading),
            seconds=self.seconds,
            seed=seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1)),
            **self.options or {},
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probability of each of the `classes_`.

        If a row breaks the formula whatever its class, it gets the classes' overall probabilities.
        """
        check_is_fitted(self)
        table = self._table(X, reset=False)
        found = predict(self.model_, table, self.target_, counts="")
        nothing_known = np.full((1, len(self.model_.variables)), MISSING, np.int8)
        overall = np.exp(joint_log_likelihoods(self.model_, nothing_known, found.column))
        chances = np.where(np.isnan(found.probabilities), overall, found.probabilities)
        chances = chances[:, np.array([found.column.place(label) for label in self.labels_])]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        # How far a learner gets within its time limit depends on the machine.
        tags.non_deterministic = self.method not in ("clt", "cnet") and "members" not in (self.options or {})
        return tags

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        # A frame keeps its columns' own types.
        checks: dict[str, Any] = {"skip_check_array": isinstance(X, pd.DataFrame), "ensure_all_finite": False}
        table = pd.DataFrame(validate_data(self, X, reset=reset, dtype=None, **checks))
        # The library reads −1 in int8 rows as a missing cell, but in scikit-learn it is a value.
        table = table.astype({name: np.int64 for name, dtype in table.dtypes.items() if dtype == np.int8})
        return table.set_axis(list(getattr(self, "feature_names_in_", numbered(table.shape[1]))), axis=1)


def _checked_weights(sample_weight: Any, rows: int) -> Floats:
    weights = np.asarray(sample_weight, float)
    if weights.shape not in ((), (rows,)) or not np.all((weights >= 0) & (weights < np.inf)):
        raise PsddError(f"sample_weight needs one finite number of 0 or more for each of the {rows:,} rows.")
    if not weights.any():
        raise PsddError("Every sample weight is zero, so there is nothing to learn from.")
    return np.broadcast_to(weights, rows)
