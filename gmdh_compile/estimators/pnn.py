"""PNN as a scikit-learn estimator."""

from collections import defaultdict
from itertools import product
from math import prod

from gmdh_compile.estimators.base import Columns, NetworkRegressor
from gmdh_compile.network.columns import CategoryColumn
from gmdh_compile.network.graph import Feature
from gmdh_compile.network.polynomial import plain_polynomial, shift_of
from gmdh_compile.training.pnn import PNN


class PNNRegressor(NetworkRegressor):
    """Finds one short polynomial in the columns' own units, such as y = 10.2 + 1.00*x1*x5^3.

    Parameters
    ----------
    max_power : the highest total power of a term. None chooses it by cross-validation.
    max_terms : the most terms beside the constant. None chooses them by cross-validation.
    robust : use M-regression, so that gross errors in the target choose neither terms nor coefficients.
    categorical : columns of numbers to read as categories.
    use : columns to use even though they look like identifiers or dates.
    random_state : the seed of the folds and of the sample that a large table is searched on.
    n_jobs : threads, -1 for every core. The model does not depend on it.
    """

    def __init__(
        self,
        *,
        max_power: int | None = None,
        max_terms: int | None = None,
        robust: bool = False,
        categorical: Columns = None,
        use: Columns = None,
        random_state: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_power = max_power
        self.max_terms = max_terms
        self.robust = robust
        self.categorical = categorical
        self.use = use
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> PNN:
        return PNN(self.max_power, self.max_terms, self.robust)

    @property
    def factors_(self) -> tuple[str, ...]:
        """What the exponents of `terms_` refer to: the input columns in order, then any indicators in use."""
        indicators = [feature for feature in self.model_.network.features if feature.encoding != "scaled"]
        return self.model_.training.offered + tuple(map(self._indicator_name, indicators))

    @property
    def terms_(self) -> dict[tuple[int, ...], float]:
        """The coefficient of each tuple of exponents. A shifted factor such as (year - 2007) is multiplied out."""
        network, offered = self.model_.network, self.model_.training.offered
        polynomial, width = plain_polynomial(network), len(self.factors_)
        assert polynomial is not None
        after_columns = iter(range(len(offered), width))
        positions = [
            offered.index(network.columns[feature.column].name) if feature.encoding == "scaled" else next(after_columns)
            for feature in network.features
        ]
        # Each factor is a sum of parts: itself, and the negated shift if it has one.
        parts = [
            [(position, 1.0), (None, -shift)] if shift else [(position, 1.0)]
            for position, shift in zip(positions, map(shift_of, network.features), strict=True)
        ]
        terms: dict[tuple[int, ...], float] = defaultdict(float)
        for monomial, coefficient in polynomial.items():
            for choice in product(*(parts[factor] for factor in monomial)):
                chosen = [position for position, _ in choice]
                terms[tuple(map(chosen.count, range(width)))] += coefficient * prod(value for _, value in choice)
        return dict(terms)

    @property
    def outliers_(self) -> list[int]:
        """The positions, from 0, of the rows that the robust fit left out."""
        return list(self.model_.training.outlier_rows)

    def _indicator_name(self, feature: Feature) -> str:
        column = self.model_.network.columns[feature.column]
        if isinstance(column, CategoryColumn) and feature.params[0] < column.missing_code:
            return f"{column.name}{{{column.level_names[int(feature.params[0])]}}}"
        return f"missing({column.name})"
