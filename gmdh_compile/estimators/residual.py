"""Residual growth, the default method, as scikit-learn estimators."""

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.estimators.base import Columns, NetworkClassifier, NetworkEstimator, NetworkRegressor
from gmdh_compile.training.residual import Residual


class _ResidualEstimator(NetworkEstimator):
    _measures_importances = True

    def __init__(
        self,
        *,
        max_neurons: int = Residual.max_neurons,
        categorical: Columns = None,
        use: Columns = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_neurons = max_neurons
        self.categorical = categorical
        self.use = use
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the change in the predictions when one column at a time is shuffled."""
        training = self._model().training
        return np.array([training.importances.get(name, 0.0) for name in training.offered])


class GMDHRegressor(_ResidualEstimator, NetworkRegressor):
    """A small network of quadratic neurons, each grown to explain what the others leave unexplained.

    Parameters
    ----------
    max_neurons : the most neurons to deliver. Fewer are delivered when more do not help.
    loss : "squared", or "robust" for a target with gross errors.
    categorical : columns of numbers to read as categories, by name or position.
    use : columns to use even though they look like identifiers or dates.
    random_state : the seed. The same call gives the same model.
    n_jobs : threads, -1 for every core. The model does not depend on it.
    """

    def __init__(
        self,
        *,
        max_neurons: int = Residual.max_neurons,
        loss: str = Residual.loss,
        categorical: Columns = None,
        use: Columns = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        super().__init__(
            max_neurons=max_neurons, categorical=categorical, use=use, random_state=random_state, n_jobs=n_jobs
        )
        self.loss = loss

    def _method(self) -> Residual:
        return Residual(self.max_neurons, self.loss)


class GMDHClassifier(_ResidualEstimator, NetworkClassifier):
    """The same for classes, which share the `max_neurons`. See `GMDHRegressor` for the other parameters."""

    def _method(self) -> Residual:
        return Residual(self.max_neurons)
