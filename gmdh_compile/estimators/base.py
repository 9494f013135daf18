"""What every estimator shares: scikit-learn's conventions on one side, tables and models on the other."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from gmdh_compile.arrays import Floats
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.fitting import fit
from gmdh_compile.scoring import score_table
from gmdh_compile.tables.frames import as_table
from gmdh_compile.training.dataset import Method
from gmdh_compile.training.preparation import Roles


class NetworkEstimator(BaseEstimator, ABC):
    @abstractmethod
    def _method(self) -> Method: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, y, sample_weight)

    def _fit(self, X: Any, y: Any, sample_weight: Any, control: tuple[Any, Any] | None = None) -> Self:
        labels = None
        if isinstance(self, ClassifierMixin):
            self.classes_, y = np.unique(y, return_inverse=True)
            labels = tuple(self.classes_.tolist())
        extra = {"y_": y} | ({} if sample_weight is None else {"w_": sample_weight})
        roles = Roles(
            "y_", "classification" if labels else "regression", labels, None if sample_weight is None else "w_"
        )
        self.model_ = fit(
            as_table(X, extra=extra), roles, self._method(), seed=self.random_state, jobs=self.n_jobs
        ).model
        self.network_ = self.model_.network
        self.n_neurons_ = len(self.network_.neurons)
        self._program = lower(self.network_)
        return self


class NetworkRegressor(RegressorMixin, NetworkEstimator):
    def predict(self, X: Any) -> Floats:
        return score_table(self._program, as_table(X)).values[:, 0]


class NetworkClassifier(ClassifierMixin, NetworkEstimator):
    def predict_proba(self, X: Any) -> Floats:
        return score_table(self._program, as_table(X)).values

    def predict(self, X: Any) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
