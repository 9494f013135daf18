"""Classic GMDH as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Self

from gmdh_compile.estimators.base import Columns, NetworkClassifier, NetworkEstimator, NetworkRegressor
from gmdh_compile.training.classic import Classic


class _ClassicEstimator(NetworkEstimator):
    def __init__(
        self,
        *,
        neurons_per_layer: int = Classic.neurons_per_layer,
        max_layers: int = Classic.max_layers,
        control_fraction: float = Classic.control_fraction,
        functions: str | Sequence[str] = Classic.functions,
        connections: str = Classic.connections,
        control_rows: str = Classic.control_rows,
        folds: int | None = Classic.folds,
        categorical: Columns = None,
        use: Columns = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.neurons_per_layer = neurons_per_layer
        self.max_layers = max_layers
        self.control_fraction = control_fraction
        self.functions = functions
        self.connections = connections
        self.control_rows = control_rows
        self.folds = folds
        self.categorical = categorical
        self.use = use
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> Classic:
        return Classic(**{field.name: getattr(self, field.name) for field in fields(Classic)})

    def fit(self, X: Any, y: Any, sample_weight: Any = None, control: tuple[Any, Any] | None = None) -> Self:
        """`control` is a pair (X, y) of your own that selects the neurons. All of X then fits their coefficients."""
        return self._fit(X, y, sample_weight, control)


class ClassicGMDHRegressor(_ClassicEstimator, NetworkRegressor):
    """Grows layers of the best candidate neurons until their error on the control rows stops falling.

    Parameters
    ----------
    neurons_per_layer : how many candidates survive in each layer.
    max_layers : the most layers to grow.
    control_fraction : the share of the rows that select neurons instead of fitting them.
    functions : any of linear, quadratic, cubic, bilinear, product, ratio, logistic, asymptotic, gaussian,
        exponential and log.
    connections : what a layer may read: "previous", "previous+inputs" or "any".
    control_rows : "random", or "last" for ordered data.
    folds : select by k-fold cross-validation. None does so on small tables, and 1 never does.
    categorical : columns of numbers to read as categories, by name or position.
    use : columns to use even though they look like identifiers or dates.
    random_state : the seed of the control rows and samples.
    n_jobs : threads, -1 for every core. The model does not depend on it.
    """


class ClassicGMDHClassifier(_ClassicEstimator, NetworkClassifier):
    """Grows a network for each class's 0/1 indicator, or one for two classes. See `ClassicGMDHRegressor`."""
