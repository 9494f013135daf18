import runpy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError

from gmdh_compile import ClassicGMDHRegressor, GMDHClassifier, GMDHRegressor, InputError, PNNRegressor, load


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.uniform(1, 5, 300), "noise": rng.normal(size=300)})
    X["colour"] = rng.choice(["red", "blue", "green"], 300)
    return X, pd.Series(X["size"] ** 2 + 4 * (X.colour == "red") + 0.1 * rng.normal(size=300), name="price")


@pytest.fixture(scope="module")
def model(frame):
    return GMDHRegressor(max_neurons=8).fit(*frame)


@pytest.mark.parametrize(
    "estimator", [GMDHRegressor(max_neurons=8), ClassicGMDHRegressor(max_layers=3), PNNRegressor()]
)
def test_a_saved_model_loads_as_the_same_estimator(estimator, frame, tmp_path):
    estimator.fit(*frame).save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert type(loaded) is type(estimator)
    assert loaded.get_params() == estimator.get_params()
    assert loaded.feature_names_in_.tolist() == ["size", "noise", "colour"]
    assert (loaded.predict(frame[0]) == estimator.predict(frame[0])).all()


def test_frames_match_by_name_and_arrays_by_position(model, frame):
    X = frame[0]
    expected = model.predict(X)
    assert (model.predict(X[["colour", "noise", "size"]].assign(extra=1)) == expected).all()
    assert (model.predict(pl.DataFrame(X.to_dict("list"))) == expected).all()
    assert (model.predict(X.to_numpy()) == expected).all()
    with pytest.raises(InputError, match="size"):
        model.predict(X.drop(columns="size"))


def test_a_model_of_an_array_takes_a_frame_by_position(frame):
    X, y = frame[0][["size", "noise"]], frame[1]
    model = GMDHRegressor(max_neurons=4).fit(X.to_numpy(), y)
    assert (model.predict(X) == model.predict(X.to_numpy())).all()


def test_importances_are_by_original_column(model):
    size, noise, colour = model.feature_importances_
    assert size > colour > 10 * noise
    assert size + noise + colour == pytest.approx(1)


def test_export_verify_and_equations(model, frame, tmp_path):
    (path,) = model.export("python", tmp_path, name="prices")
    row = {"size": 9.0, "noise": 0.0, "colour": "pink"}
    assert runpy.run_path(path)["predict"](row) == model.predict(pd.DataFrame([row]))[0]
    assert model.unfamiliar(pd.DataFrame([row])).tolist() == [2]
    assert model.verify(frame[0], "python", folder=tmp_path, name="prices").passed
    path.write_text(path.read_text().replace('"red"', '"rose"').replace("'red'", "'rose'"))
    assert not model.verify(frame[0], "python", folder=tmp_path, name="prices").passed
    assert model.equations().splitlines()[-1].startswith("price = ")


@pytest.mark.parametrize("labels", [[False, True], [3, 10], [-1.0, 1.0], ["No", "no"], [2**60, 2**60 + 1]])
def test_labels_come_back_in_their_own_type(labels, frame, tmp_path):
    X, y = frame[0], np.array(labels)[(frame[1] > 12).to_numpy(int)]
    GMDHClassifier(max_neurons=0).fit(X, y).save(tmp_path / "model.json")
    predicted = load(tmp_path / "model.json").predict(X)
    assert {type(label) for label in predicted.tolist()} == {type(labels[0])}
    assert np.mean(predicted == y) > 0.95


def test_rows_without_a_label_are_dropped_and_counted(frame):
    y = pd.Series(np.where(frame[1] > 12, "dear", "cheap")).mask(np.arange(300) < 7)
    with pytest.warns(UserWarning, match="Dropped 7 rows"):
        model = GMDHClassifier(max_neurons=0).fit(frame[0], y)
    assert model.classes_.tolist() == ["cheap", "dear"]


def test_an_identifier_is_left_out_unless_it_is_wanted(frame):
    X = frame[0].assign(id=np.arange(300))
    y = frame[1] + X.id
    with pytest.warns(UserWarning, match="Left out 'id'"):
        assert GMDHRegressor(max_neurons=0).fit(X, y).score(X, y) < 0.1
    assert GMDHRegressor(max_neurons=0, use=["id"]).fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (GMDHRegressor(max_neurons=-1), "max_neurons must be"),
        (GMDHRegressor(loss="huber"), "squared or robust"),
        (GMDHRegressor(categorical=[7]), "no column at position 7"),
        (GMDHClassifier(), "continuous"),
    ],
)
def test_bad_settings_are_named(estimator, message, frame):
    with pytest.raises(InputError, match=message):
        estimator.fit(*frame)


def test_the_target_may_not_be_among_the_inputs(frame):
    X, y = frame
    with pytest.raises(InputError, match="X contains the target column 'price'"):
        GMDHRegressor().fit(X.assign(price=y), y)


def test_an_unfitted_estimator_cannot_be_saved(tmp_path):
    with pytest.raises(NotFittedError):
        GMDHRegressor().save(tmp_path / "model.json")


def test_a_few_rows_of_an_array_score_as_they_do_among_many():
    x = np.random.default_rng(0).normal(size=(3000, 4))
    model = GMDHRegressor(max_neurons=4).fit(x[:300], x[:300, 3] * x[:300, 1])
    x[::7, 1], x[1, 3] = np.nan, np.inf
    for rows in (0, 1, 50):
        assert model.predict(x[:rows]).tolist() == model.predict(x)[:rows].tolist()
        assert model.unfamiliar(x[:rows]).tolist() == model.unfamiliar(x)[:rows].tolist()
