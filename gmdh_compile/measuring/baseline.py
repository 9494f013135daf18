"""The regularised linear model that a network is compared with: ridge, or ridge logistic regression.

Its inputs are the plain ones that anyone would try first: standardised numbers, flags for gaps, and an
indicator for each common category. It is a network without neurons, so it is scored as any other is.
"""

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import ClassTarget, NumberColumn
from gmdh_compile.network.graph import Feature, Head, Network, encode
from gmdh_compile.training.dataset import Batch, Dataset, responses

MIN_ROWS, MAX_ROWS = 2_000, 20_000
MAX_CELLS = 6_000_000
# Over all category columns together; the commonest categories get them.
MAX_INDICATORS = 300
# The ridge strengths tried, as multiples of the number of rows.
STRENGTHS = np.logspace(-10, 2, 37)
# Classes that nearly separate need more ridge than least squares suggests.
MIN_LOGISTIC_STRENGTH = 0.5


def sample_for_baseline(dataset: Dataset) -> Batch:
    width = len(dataset.columns) + len(dataset.class_counts)
    return dataset.sample(min(MAX_ROWS, max(MIN_ROWS, MAX_CELLS // width)))


def fit_baseline(dataset: Dataset, sample: Batch) -> Network:
    features, target = _plain_features(dataset, sample), dataset.target
    weight = sample.weight / sample.weight.mean()
    x, y = encode(features, sample.x), responses(target, sample.y)
    x_mean, y_mean = x @ weight / len(sample), y @ weight / len(sample)
    x -= x_mean[:, None]
    # Along the principal axes every ridge strength has a closed form, and the logistic search is well scaled.
    variances, axes = _principal_axes(x * np.sqrt(weight))
    x = axes.T @ x
    weights, strength, noise = _ridge(x, y - y_mean[:, None], weight, variances)
    if isinstance(target, ClassTarget):
        # As in discriminant analysis, log-odds are the least-squares weights over the noise variance.
        weights, biases = _logistic(x, y, weight, variances, max(strength * noise, MIN_LOGISTIC_STRENGTH))
    else:
        weights, biases = weights * target.spread, y_mean * target.spread + target.mean
    weights = weights @ axes.T
    head = Head(
        tuple(range(len(features))),
        tuple(map(tuple, weights.tolist())),
        tuple((biases - weights @ x_mean).tolist()),
        "logistic" if isinstance(target, ClassTarget) else "none",
        None,
    )
    return Network(dataset.columns, target, features, (), head)


def _plain_features(dataset: Dataset, sample: Batch) -> tuple[Feature, ...]:
    features, indicators = [], []
    for index, (column, values) in enumerate(zip(dataset.columns, sample.x, strict=True)):
        if isinstance(column, NumberColumn):
            known = values[~np.isnan(values)].clip(column.low, column.high)
            if len(known) and (spread := float(known.std())) > 0:
                mean = float(known.mean())
                features.append(Feature("scaled", index, (mean, column.low, column.high, mean, 1 / spread)))
            if len(known) < len(values):
                features.append(Feature("gap", index))
        else:
            codes, counts = np.unique(values, return_counts=True)
            indicators += [(-count, index, code) for code, count in zip(codes.tolist(), counts.tolist(), strict=True)]
    return (*features, *(Feature("level", index, (code,)) for _, index, code in sorted(indicators)[:MAX_INDICATORS]))


def _principal_axes(x: Floats) -> tuple[Floats, Floats]:
    """Sums of squares, and the axes [features, axes] along which they lie, from the smaller product of x by itself."""
    wide = x.shape[0] > x.shape[1]
    variances, vectors = np.linalg.eigh(x.T @ x if wide else x @ x.T)
    kept = variances > 1e-12 * variances.max(initial=0)
    variances, vectors = variances[kept], vectors[:, kept]
    return variances, x @ vectors / np.sqrt(variances) if wide else vectors


def _ridge(x: Floats, y: Floats, weight: Floats, variances: Floats) -> tuple[Floats, float, float]:
    """Weights, strength and noise variance, at the least generalised cross-validation error."""
    rows = len(weight)
    products = (y * weight) @ x.T
    inverses = 1 / (variances + rows * STRENGTHS[:, None])
    explained = (inverses * (2 - variances * inverses)) @ np.square(products).sum(axis=0)
    residual = (np.square(y).sum(axis=0) @ weight - explained).clip(min=0)
    freedom = rows - 1 - inverses @ variances
    # With less than a row to spare, the fit interpolates and its error says nothing.
    errors = np.where(freedom >= min(1, freedom[-1]), residual / np.square(freedom.clip(min=1e-9)), np.inf)
    best = int(errors.argmin())
    return products * inverses[best], rows * float(STRENGTHS[best]), rows * float(errors[best]) / len(y)


def _logistic(x: Floats, y: Floats, weight: Floats, variances: Floats, strength: float) -> tuple[Floats, Floats]:
    # Imported here, so that a regression does not wait for it.
    from scipy.optimize import minimize

    scale = 1 / np.sqrt(np.append(variances, len(weight)) * y.var(axis=1).mean() + strength)
    design = np.vstack([x, np.ones(len(weight))]) * scale[:, None]
    penalty = strength * np.square(scale) * (np.arange(len(scale)) < len(x))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(y), -1)
        scores = weights @ design
        top = scores.max(axis=0)
        # With two classes, the first has no score of its own and stays at 0.
        log_total = np.logaddexp(0, top) if len(y) == 1 else top + np.log(np.exp(scores - top).sum(axis=0))
        loss = weight @ (log_total - (y * scores).sum(axis=0)) + (penalty * np.square(weights)).sum() / 2
        gradient = ((np.exp(scores - log_total) - y) * weight) @ design.T + penalty * weights
        return float(loss), gradient.ravel()

    start = np.zeros(len(y) * len(scale))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-6})
    weights = found.x.reshape(len(y), -1) * scale
    return weights[:, :-1], weights[:, -1]
