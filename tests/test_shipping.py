"""ONNX, importances, SHAP, and our loss in other libraries."""

import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
from test_rankers import RANKERS, make_data

from multirank import BoostedRanker, LinearRanker, LossAggregation, MaxMin, TableEncoder, boosting_objective, label_aucs


def table(seed, n=1500):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "price": rng.normal(size=n).astype(np.float32),
            "stamp": (1.7e9 + 1e4 * rng.normal(size=n)).astype(np.float32),
            "shop: name": rng.choice(list("ABCDEFGH"), n),
            "code": pd.Categorical(rng.choice([3, 10, 77], n)),
            "member": rng.choice(["yes", "no"], n),
            "noise": rng.integers(-3, 3, n),
        }
    )
    signals = [
        2 * X["price"] + (X["code"] == 10) + (X["stamp"] > 1.7e9),
        X["shop: name"].isin(list("AD")) + 0.5 * (X["member"] == "no"),
    ]
    Y = np.transpose(signals) + 0.5 * rng.normal(size=(n, 2)) > 0.5
    X.loc[::9, "price"], X.loc[5, "price"], X.loc[::13, "shop: name"] = np.nan, 999_999, None
    return X, Y


def onnx_scores(path, X):
    if sys.version_info >= (3, 15):
        pytest.skip("ONNX Runtime has no build for this Python")
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    feed = {
        each.name: X[[each.name]].astype(object).fillna("").to_numpy()
        if "string" in each.type
        else X[[each.name]].to_numpy(np.float32)
        for each in session.get_inputs()
    }
    return session.run(None, feed)[0].ravel()


@pytest.mark.parametrize("ranker", [*(each() for each in RANKERS), LinearRanker(encoder=TableEncoder("log"))], ids=str)
def test_onnx_agrees_with_missing_values_and_unseen_categories(ranker, tmp_path):
    ranker.fit(*table(0)).export_onnx(tmp_path / "m.onnx")
    X = table(1)[0].astype({"code": float, "noise": float})
    X.loc[::7, ["shop: name", "member"]], X.loc[::5, "code"], X.loc[::4, ["noise", "stamp"]] = "new", 5, np.nan
    X.loc[3, "price"], X.loc[1::11, "code"] = np.inf, np.nan
    np.testing.assert_allclose(onnx_scores(tmp_path / "m.onnx", X), ranker.predict(X), atol=1e-4, rtol=0)


@pytest.mark.parametrize("ranker", RANKERS)
def test_onnx_of_a_plain_matrix(ranker, tmp_path):
    X, Y = make_data()
    fitted = ranker().fit(X, Y)
    fitted.export_onnx(tmp_path / "m.onnx")
    np.testing.assert_allclose(
        onnx_scores(tmp_path / "m.onnx", pd.DataFrame(X).add_prefix("x")), fitted.predict(X), atol=1e-4
    )


def test_what_cannot_be_exported_is_named(tmp_path):
    X, Y = table(0)
    ranker = LinearRanker().fit(X.assign(day=pd.date_range("2020", periods=len(X))), Y)
    with pytest.raises(ValueError, match="cannot be exported: 'day'"):
        ranker.export_onnx(tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ranker", RANKERS)
def test_importances_are_named_shares(ranker):
    X, Y = table(0)
    shares = ranker().fit(X.assign(id=range(len(X))), Y).feature_importances_
    assert list(shares.index) == [*X, "id"] and shares.sum() == pytest.approx(1)
    assert shares["id"] == 0 and shares["noise"] < 0.05 < 0.15 < shares["price"]


def test_shap_values_add_up_to_the_score():
    import shap

    X, Y = table(0)
    ranker = BoostedRanker(n_estimators=10).fit(X, Y)
    explainer = shap.TreeExplainer(ranker.booster_)
    values = explainer.shap_values(ranker.encode(X))
    np.testing.assert_allclose(values.sum(axis=1) + explainer.expected_value, ranker.predict(X), atol=1e-6)


@pytest.mark.parametrize("route", ["lightgbm", "LGBMRegressor", "xgboost", "XGBRegressor"])
def test_other_boosters_learn_from_our_objective(route):
    (X, Y), (X_new, Y_new) = make_data(3000), make_data(3000, 1)
    objective, zeros = boosting_objective(LossAggregation(), Y), np.zeros(3000)
    if route == "lightgbm":
        scores = lightgbm.train({"objective": objective, "verbosity": -1}, lightgbm.Dataset(X, zeros), 20).predict(
            X_new
        )
    elif route == "LGBMRegressor":
        scores = lightgbm.LGBMRegressor(objective=objective, n_estimators=20, verbosity=-1).fit(X, zeros).predict(X_new)
    elif route == "xgboost":
        xgboost = pytest.importorskip("xgboost")
        scores = xgboost.train({}, xgboost.DMatrix(X, zeros), 10, obj=objective).inplace_predict(X_new)
    else:
        scores = (
            pytest.importorskip("xgboost")
            .XGBRegressor(objective=objective, n_estimators=10)
            .fit(X, zeros)
            .predict(X_new)
        )
    assert label_aucs(Y_new, scores).min() > 0.78
    with pytest.raises(ValueError, match="searches for its weights"):
        boosting_objective(MaxMin(), Y)
