"""Open a model file as the estimator that could have fitted it."""

from os import PathLike
from pathlib import Path

from gmdh_compile.errors import InputError
from gmdh_compile.estimators.base import NetworkEstimator
from gmdh_compile.estimators.classic import ClassicGMDHClassifier, ClassicGMDHRegressor
from gmdh_compile.estimators.pnn import PNNRegressor
from gmdh_compile.estimators.residual import GMDHClassifier, GMDHRegressor
from gmdh_compile.network.columns import ClassTarget, NumericCategories
from gmdh_compile.network.model_file import read_model

# By method, and whether the target holds classes.
ESTIMATORS: dict[tuple[str, bool], type[NetworkEstimator]] = {
    ("residual", False): GMDHRegressor,
    ("residual", True): GMDHClassifier,
    ("classic", False): ClassicGMDHRegressor,
    ("classic", True): ClassicGMDHClassifier,
    ("pnn", False): PNNRegressor,
}


def load(path: str | PathLike[str]) -> NetworkEstimator:
    """A fitted estimator, from the file that `save` or the command line wrote."""
    model = read_model(Path(path))
    network, training = model.network, model.training
    kind = ESTIMATORS.get((training.method, isinstance(network.target, ClassTarget)))
    if kind is None:
        raise InputError(f"{path} is not a usable model file: no estimator has the method {training.method!r}")
    estimator = kind()
    categorical = [column.name for column in network.columns if isinstance(column, NumericCategories)]
    settings = {name: value for name, value in training.settings.items() if name in estimator.get_params()}
    estimator.set_params(**settings | {"random_state": training.seed, "categorical": categorical or None})
    estimator._adopt(model)
    return estimator
