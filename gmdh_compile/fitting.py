"""The whole way from a table to a model: prepare, train, simplify, and measure on held-out rows."""

import os
from dataclasses import dataclass, replace

from threadpoolctl import ThreadpoolController

from gmdh_compile.compiler.passes import simplify
from gmdh_compile.network.model import Model, Training
from gmdh_compile.tables.table import Table
from gmdh_compile.training.dataset import Method, Progress, no_progress
from gmdh_compile.training.preparation import Roles, prepare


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
    importances: bool = False,
    seed: int = 0,
    jobs: int | None = -1,
    progress: Progress = no_progress,
) -> Fitted:
    # Our threads each take a block. BLAS threads on top of them would fight for cores and change the rounding.
    with ThreadpoolController().limit(limits=1, user_api="blas"):
        prepared = prepare(table, roles, holdout_fraction, seed, count_jobs(jobs), control)
        trained = method.train(replace(prepared.dataset, progress=progress))
    training = Training(
        method=method.name,
        settings=vars(method),
        seed=seed,
        rows=prepared.dataset.n_rows,
        offered=prepared.offered,
        named_columns=table.named,
        fingerprint=prepared.fingerprint,
        left_out=prepared.left_out,
        history=trained.history,
        outlier_rows=trained.outlier_rows,
    )
    return Fitted(Model(simplify(trained.network), training), prepared.notes)
