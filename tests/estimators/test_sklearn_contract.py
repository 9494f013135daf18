import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gmdh_compile import ClassicGMDHClassifier, ClassicGMDHRegressor, GMDHClassifier, GMDHRegressor, PNNRegressor

ESTIMATORS = [GMDHRegressor(), GMDHClassifier(), ClassicGMDHRegressor(), ClassicGMDHClassifier(), PNNRegressor()]


def expected_failures(estimator):
    return {
        "check_sample_weight_equivalence_on_dense_data": (
            "Control rows are chosen by row number, so the copies of a repeated row can fall on both sides of the "
            "split, while a weighted row falls on one."
        )
    }


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


def table(estimator):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (200, 3)), columns=["a", "b", "c"])
    y = X.a * X.b + 0.02 * rng.normal(size=200)
    return X, np.where(y > 0, "up", "down") if hasattr(estimator, "predict_proba") else y.to_numpy()


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_pipeline_survives_pickling(estimator):
    X, y = table(estimator)
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X[:150], y[:150])
    assert pipeline.score(X[150:], y[150:]) > 0.8
    assert (pickle.loads(pickle.dumps(pipeline)).predict(X) == pipeline.predict(X)).all()


@pytest.mark.parametrize(
    ("estimator", "name", "too_small", "enough"),
    [
        (GMDHRegressor(), "max_neurons", 0, 8),
        (GMDHClassifier(), "max_neurons", 0, 8),
        (ClassicGMDHRegressor(), "functions", "linear", "quadratic"),
        (ClassicGMDHClassifier(), "functions", "linear", "quadratic"),
        (PNNRegressor(), "max_power", 1, 2),
    ],
    ids=repr,
)
def test_grid_search_finds_the_setting_that_can_express_a_product(estimator, name, too_small, enough):
    search = GridSearchCV(estimator, {name: [too_small, enough]}, cv=2).fit(*table(estimator))
    assert search.best_params_ == {name: enough}
