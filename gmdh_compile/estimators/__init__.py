"""The scikit-learn estimators."""

from gmdh_compile.estimators.classic import ClassicGMDHClassifier, ClassicGMDHRegressor
from gmdh_compile.estimators.loading import load
from gmdh_compile.estimators.pnn import PNNRegressor
from gmdh_compile.estimators.residual import GMDHClassifier, GMDHRegressor

__all__ = ["ClassicGMDHClassifier", "ClassicGMDHRegressor", "GMDHClassifier", "GMDHRegressor", "PNNRegressor", "load"]
