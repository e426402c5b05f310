"""Prediction as a scikit-learn classifier."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from psdd_core.api.inputs import FormulaLike, read_data
from psdd_core.api.learn import learn
from psdd_core.api.score import predict
from psdd_core.logic.names import numbered
from psdd_core.logic.spellings import TRUTH_WORDS, folded
from psdd_core.rows import Floats
from psdd_core.tables.body import unused
from psdd_core.tables.cells import MISSING_MARKS

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_consistent_length, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError('The classifier needs scikit-learn: pip install "psdd-explorer[sklearn]"') from error


class PsddClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns the joint distribution of X and y. X may hold categories, numbers and missing cells as it is.

    The formula calls y by its name, or else `target`. `reading` holds options of `read_data`, and `options`
    those of `learn`. The learned model is `model_`.

    >>> X = pd.DataFrame({"sky": ["rain", "sun", "fog", "rain"]})
    >>> PsddClassifier("guided", formula="sky = rain <-> target").fit(X, [1, 0, 0, 1]).predict(X).tolist()
    [1, 0, 0, 1]
    """

    def __init__(
        self,
        method: str = "ensemble",
        *,
        formula: FormulaLike = None,
        seconds: float | None = None,
        random_state: Any = 0,
        reading: dict[str, Any] | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.method, self.formula, self.seconds = method, formula, seconds
        self.random_state, self.reading, self.options = random_state, reading, options

    def fit(self, X: Any, y: Any) -> Self:
        table = self._table(X, reset=True)
        name = y.name if isinstance(getattr(y, "name", None), str) else "target"
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table, y)
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        labels = [str(label) for label in self.classes_]
        # Classes such as NA, or a and A, would not survive as the cells of a table.
        spellings = set(map(folded, labels)) - MISSING_MARKS
        self.labels_ = labels if len(spellings) == len(labels) else [f"class {i}" for i in range(len(labels))]
        binary = spellings <= TRUTH_WORDS.keys() and len({*map(TRUTH_WORDS.get, spellings)}) == len(labels)
        self.target_ = unused(name, list(table.columns))
        # In first place, a feature that counts up would pass for row labels.
        table.insert(0, self.target_, np.array(self.labels_, object)[places])
        reading = dict(self.reading or {})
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
        """A row that breaks the formula whatever its class gets the classes' own probabilities."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        nothing_known = pd.DataFrame(None, [0], table.columns, object)
        found, prior = (predict(self.model_, rows, self.target_) for rows in (table, nothing_known))
        chances = np.where(np.isnan(found.probabilities), prior.probabilities, found.probabilities)
        chances = chances[:, np.array([found.column.place(label) for label in self.labels_])]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        # Against the clock, how far a learner gets depends on the machine.
        tags.non_deterministic = self.method not in ("clt", "cnet") and "members" not in (self.options or {})
        return tags

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        # A frame keeps its columns' own types.
        checks: dict[str, Any] = {"skip_check_array": isinstance(X, pd.DataFrame), "ensure_all_finite": False}
        table = pd.DataFrame(validate_data(self, X, reset=reset, dtype=None, **checks))
        return table.set_axis(list(getattr(self, "feature_names_in_", numbered(table.shape[1]))), axis=1)
