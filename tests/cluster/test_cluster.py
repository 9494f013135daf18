"""Training on a real Dask cluster of worker processes, which listens on the loopback address only."""

import os
import signal

import numpy as np
import pandas as pd
import pytest

from gmdh_compile import ClassicGMDHClassifier, ClassicGMDHRegressor, GMDHRegressor, InputError, PNNRegressor, load
from gmdh_compile.cli import run
from gmdh_compile.fitting import fit
from gmdh_compile.tables.blocks import LocalBlocks
from gmdh_compile.tables.frames import as_table
from gmdh_compile.training.classic import Classic
from gmdh_compile.training.preparation import Roles
from gmdh_compile.training.residual import Residual, all_rows
from tests.support.engines import need_module

ROWS = 150_000


@pytest.fixture(scope="module")
def client():
    distributed = need_module("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(processes=True, **settings) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((ROWS, 4)), columns=list("abcd"))
    frame["colour"] = rng.choice(["red", "green", "blue"], ROWS)
    frame["y"] = np.sin(4 * frame.a * frame.b) + frame.c**2 + (frame.colour == "red") + 0.1 * rng.normal(size=ROWS)
    frame.loc[::50, "d"] = np.nan
    return frame


def spread_out(frame, partitions=7):
    return need_module("dask.dataframe").from_pandas(frame, npartitions=partitions)


def fitted_both_ways(estimator, frame):
    lazy = spread_out(frame)
    here = type(estimator)(**estimator.get_params()).fit(frame.drop(columns="y"), frame.y)
    return here, estimator.fit(lazy.drop(columns="y"), lazy.y)


@pytest.mark.parametrize(
    "estimator",
    [ClassicGMDHRegressor(), GMDHRegressor(max_neurons=16), PNNRegressor(max_power=4, max_terms=5)],
    ids=repr,
)
def test_a_cluster_gives_the_single_machine_model(client, frame, estimator):
    here, there = fitted_both_ways(estimator, frame)
    assert there.model_.training.rows == ROWS
    assert here.score(frame, frame.y) > 0.8
    assert np.abs(here.predict(frame) - there.predict(frame)).max() <= 1e-8 * frame.y.std()


def test_text_labels_and_weights_on_a_cluster(client, frame):
    labelled = frame.assign(y=np.where(frame.y > 1.3, "high", "low"))
    X, lazy = labelled.drop(columns="y"), spread_out(labelled)
    here = ClassicGMDHClassifier(max_layers=3).fit(X, labelled.y, sample_weight=labelled.c)
    there = ClassicGMDHClassifier(max_layers=3).fit(lazy.drop(columns="y"), lazy.y, sample_weight=lazy.c)
    assert there.classes_.tolist() == ["high", "low"]
    np.testing.assert_allclose(there.predict_proba(X), here.predict_proba(X), atol=1e-8, rtol=0)
    assert (there.predict(lazy) == here.predict(X)).all()


def test_a_target_of_another_length_is_refused(client, frame):
    with pytest.raises(InputError, match="'y' has 10 rows, but the table has 150,000"):
        ClassicGMDHRegressor().fit(spread_out(frame[["a", "b"]]), frame.y[:10])


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_the_command_reads_a_folder_on_the_workers(client, frame, suffix, tmp_path, monkeypatch):
    (tmp_path / "rows").mkdir()
    for k in range(3):
        getattr(frame[k::3], f"to_{suffix}")(tmp_path / "rows" / f"{k}.{suffix}", index=False)
    command = ["fit", str(tmp_path / "rows"), "--target", "y", "--method", "classic", "--max-layers", "4", "-o"]
    assert run([*command, str(tmp_path / "here.json")]) == 0
    # No pass over the rows may run in this process.
    monkeypatch.delattr(LocalBlocks, "reduce")
    assert run([*command, str(tmp_path / "there.json"), "--scheduler", client.scheduler.address]) == 0
    monkeypatch.undo()
    here, there = (load(tmp_path / f"{name}.json") for name in ("here", "there"))
    assert np.abs(here.predict(frame) - there.predict(frame)).max() <= 1e-8 * frame.y.std()


@pytest.mark.parametrize(
    ("method", "stage"),
    [(Classic(max_layers=6), "Growing layers"), (Residual(8), "Fitting to all rows")],
    ids=["classic", "residual"],
)
def test_killing_a_worker_in_mid_fit_loses_nothing(client, frame, method, stage, monkeypatch):
    # Fewer than the table has, so that the default trainer goes on to its passes over all rows.
    monkeypatch.setattr(all_rows, "TUNING_ROWS", ROWS // 2)
    client.wait_for_workers(2)
    killed = []

    def kill_one(name, done):
        if name == stage and done > 0.2 and not killed:
            holding = client.has_what()
            busiest = max(holding, key=lambda worker: len(holding[worker]))
            assert holding[busiest]
            killed.append(client.run(os.getpid, workers=[busiest])[busiest])
            os.kill(killed[0], signal.SIGKILL)

    survived = fit(as_table(spread_out(frame)), Roles("y"), method, progress=kill_one)
    assert killed
    assert survived.model.network == fit(as_table(frame), Roles("y"), method).model.network
