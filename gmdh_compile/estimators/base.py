"""What every estimator shares: scikit-learn's conventions on one side, tables and models on the other."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler.evaluate import CHUNK_ROWS, Scores, run
from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions, TargetName
from gmdh_compile.compiler.program import Program
from gmdh_compile.compiler.targets.equations import equations
from gmdh_compile.errors import InputError
from gmdh_compile.estimators.arguments import column_names, training_tables
from gmdh_compile.files import write_files
from gmdh_compile.fitting import count_jobs, fit
from gmdh_compile.network.columns import ClassTarget, NumberColumn
from gmdh_compile.network.model import Model
from gmdh_compile.network.model_file import serialise
from gmdh_compile.scoring import score_table
from gmdh_compile.tables.frames import as_table
from gmdh_compile.tables.table import Table
from gmdh_compile.training.dataset import Method

if TYPE_CHECKING:
    from gmdh_compile.verify.results import Verification

Columns = Sequence[str | int] | None


class _Compiled:
    """A network's program, lowered when it is first run."""

    def __init__(self, model: Model) -> None:
        self.network, places = model.network, {name: k for k, name in enumerate(model.training.offered)}
        all_numbers = all(isinstance(column, NumberColumn) for column in self.network.columns)
        # Where each of its columns lies in an array, if none of them needs coding.
        self.positions = np.array([places[column.name] for column in self.network.columns]) if all_numbers else None

    @cached_property
    def program(self) -> Program:
        return lower(self.network)


class NetworkEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    categorical: Columns
    use: Columns
    random_state: int
    n_jobs: int | None
    _measures_importances: ClassVar[bool] = False

    @abstractmethod
    def _method(self) -> Method: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """X is an array, or a pandas, Polars, Arrow or Dask frame with its raw columns: text and gaps are welcome."""
        return self._fit(X, y, sample_weight)

    def _fit(self, X: Any, y: Any, sample_weight: Any, control: tuple[Any, Any] | None = None) -> Self:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        method, classify = self._method(), isinstance(self, ClassifierMixin)
        given = training_tables(X, y, sample_weight, control, classify, self.categorical, self.use)
        fitted = fit(
            given.table,
            given.roles,
            method,
            control=given.control,
            importances=self._measures_importances,
            seed=self._seed(),
            jobs=self.n_jobs,
        )
        self._adopt(fitted.model)
        if given.classes is not None:
            self.classes_ = given.classes
        if given.table.named:
            for note in fitted.notes:
                warnings.warn(note, stacklevel=3)
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _adopt(self, model: Model) -> None:
        self.model_, self._compiled = model, _Compiled(model)
        self.network_, self.n_neurons_ = model.network, len(model.network.neurons)
        self.n_features_in_ = len(model.training.offered)
        if model.training.named_columns:
            self.feature_names_in_ = np.array(model.training.offered, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        if isinstance(target := model.network.target, ClassTarget):
            self.classes_ = np.array(target.labels, object if isinstance(target.labels[0], str) else None)

    def _model(self) -> Model:
        if "model_" not in vars(self):
            check_is_fitted(self, "model_")
        return self.model_

    def _table(self, X: Any) -> Table:
        """A frame's columns are matched by name. An array's, or any for a model of an array, go by position."""
        training = self._model().training
        names = column_names(X)
        if names is not None and not training.named_columns and not set(names) & set(training.offered):
            X, names = np.asarray(X, object), None
        shape: Sequence[int] = getattr(X, "shape", ())
        if names is None and len(shape) == 2 and shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return as_table(X, training.offered)

    def _score(self, X: Any) -> Scores:
        width, compiled = len(self._model().training.offered), self._compiled
        # For a few rows of plain numbers, making a table of them would take longer than scoring them.
        is_plain = type(X) is np.ndarray and X.dtype == float and X.shape[1:] == (width,)
        if is_plain and len(X) <= CHUNK_ROWS and compiled.positions is not None:
            return run(compiled.program, X.T.take(compiled.positions, axis=0))
        return score_table(compiled.program, self._table(X), count_jobs(self.n_jobs))

    def unfamiliar(self, X: Any) -> Ints:
        """For each row, how many of its values lie outside the training range or are an unseen category."""
        return self._score(X).unfamiliar

    def equations(self, digits: int | None = None, latex: bool = False) -> str:
        """The model as text that gives what `predict` gives, unless it is rounded to `digits`."""
        return equations(self._model(), digits=digits, latex=latex)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `load` and the command line read."""
        write_files({Path(path): serialise(self._model())})

    def export(self, to: TargetName, folder: str | PathLike[str], **options: Any) -> list[Path]:
        """Write the code for "c", "python", "sql" or "onnx". The options are those of the `export` command."""
        files = generate(self._model(), to, ExportOptions(**options))
        paths = {Path(folder, name): content for name, content in files.items()}
        write_files(paths)
        return list(paths)

    def verify(
        self,
        X: Any,
        to: TargetName | Iterable[TargetName] | None = None,
        *,
        folder: str | PathLike[str] | None = None,
        db: str | None = None,
        **options: Any,
    ) -> "Verification":
        """Run the generated code on real engines, over X and edge rows. Print the result, or test its `passed`.

        With `folder`, the files exported there are checked rather than fresh ones.
        """
        from gmdh_compile.verify.verification import verify

        return verify(
            self._model(),
            self._table(X),
            targets=[to] if isinstance(to, str) else to,
            options=ExportOptions(**options),
            folder=None if folder is None else Path(folder),
            database_url=db,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class NetworkRegressor(RegressorMixin, NetworkEstimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        return self._score(X).values[:, 0]


class NetworkClassifier(ClassifierMixin, NetworkEstimator):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, in the order of `classes_`."""
        return self._score(X).values

    def predict(self, X: Any) -> Any:
        classes = self._score(X).classes
        return self.classes_[classes]
