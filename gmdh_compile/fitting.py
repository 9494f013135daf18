"""The whole way from a table to a model: prepare, train, simplify, and measure on held-out rows."""

import os
import sys
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from msgspec import structs
from threadpoolctl import ThreadpoolController

from gmdh_compile.compiler.passes import simplify
from gmdh_compile.measuring.baseline import fit_baseline, sample_for_baseline
from gmdh_compile.measuring.evaluation import evaluate_held_out, values_of
from gmdh_compile.measuring.importances import SAMPLE_ROWS, column_importances
from gmdh_compile.network.model import Model, Training
from gmdh_compile.tables.table import Table
from gmdh_compile.training.dataset import Method, Progress, Trained, no_progress
from gmdh_compile.training.preparation import Prepared, Roles, prepare

# A table this small cannot spare the held-out rows, so its model is fitted again on all of them.
SMALL_TABLE_ROWS = 200
# An error measured on fewer rows would mislead.
MIN_HELD_OUT_ROWS = 8
TOO_FEW_ROWS = f"There are too few rows to measure the error: that takes {MIN_HELD_OUT_ROWS} held-out rows or more."


@dataclass(frozen=True)
class Fitted:
    model: Model
    notes: tuple[str, ...]


def count_jobs(jobs: int | None) -> int:
    """As in scikit-learn, -1 is every core, -2 all but one, and None is one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores + 1 + jobs) if jobs and jobs < 0 else jobs or 1


def fit(
    table: Table,
    roles: Roles,
    method: Method,
    *,
    control: Table | None = None,
    holdout_fraction: float = 0.0,
    all_rows: bool = False,
    importances: bool = False,
    seed: int = 0,
    jobs: int | None = -1,
    progress: Progress = no_progress,
) -> Fitted:
    """Fit a model, and measure it if rows are held out. With `all_rows` it is then fitted again on every row."""

    def prepared_holding_out(fraction: float) -> Prepared:
        progress("Reading the table", 0.0)
        return prepare(table, roles, fraction, seed, count_jobs(jobs), control)

    def trained_on(prepared: Prepared) -> Trained:
        trained = method.train(replace(prepared.dataset, progress=progress))
        return replace(trained, network=simplify(trained.network))

    # Our threads each take a block. BLAS threads on top of them would fight for cores and change the rounding.
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        prepared = prepared_holding_out(holdout_fraction)
        trained = evaluation = sample = None
        if prepared.holdout and prepared.held_out and _enough_to_measure(prepared):
            trained = trained_on(prepared)
            progress("Measuring on held-out rows", 0.0)
            sample = sample_for_baseline(prepared.dataset)
            baseline = fit_baseline(prepared.dataset, sample)
            evaluation = evaluate_held_out(
                trained.network, baseline, prepared.dataset, prepared.held_out, prepared.holdout
            )
            if all_rows or prepared.dataset.n_rows + evaluation.rows < SMALL_TABLE_ROWS:
                trained, sample, evaluation = None, None, structs.replace(evaluation, refitted=True)
        if trained is None:
            prepared = prepared_holding_out(0.0) if prepared.holdout else prepared
            trained = trained_on(prepared)
        dataset, network, shares = prepared.dataset, trained.network, {}
        if importances:
            x = values_of(network.columns, dataset.columns, sample or dataset.sample(SAMPLE_ROWS))
            shares = column_importances(network, x, seed)
    training = Training(
        method=method.name,
        settings=vars(method),
        seed=seed,
        rows=dataset.n_rows,
        offered=prepared.offered,
        named_columns=table.named,
        fingerprint=prepared.fingerprint,
        left_out=prepared.left_out,
        history=trained.history,
        importances=shares,
        outlier_rows=trained.outlier_rows,
        evaluation=evaluation,
    )
    too_few = [TOO_FEW_ROWS] if holdout_fraction and not evaluation else []
    return Fitted(Model(network, training), (*prepared.notes, *too_few))


def _enough_to_measure(prepared: Prepared) -> bool:
    assert prepared.held_out
    # Counting stops at the first blocks that are enough, so that a large file is not read for it.
    return any(count >= MIN_HELD_OUT_ROWS for count in accumulate(prepared.held_out.gather(len)))


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds, so it is repeated only after an import may have added one."""
    return ThreadpoolController()
