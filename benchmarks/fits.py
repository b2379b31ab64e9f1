"""Whole fits against peers: 100 trees of 31 leaves on every core, each ranking by the label sum."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import xgboost
from measuring import report, seconds
from problems import LARGE, Fold, Problem, Rows, banking, generated, mslr
from sklearn.linear_model import LogisticRegression

from multirank import BoostedRanker, LinearRanker, LossAggregation, MaxMin

ROUNDS, LEAVES = 100, 31
# XGBoost's fastest setting, and none of its rescaling, which is not meant for AUC.
ONE_PAIR_A_ROW = {
    "lambdarank_pair_method": "mean",
    "lambdarank_num_pair_per_sample": 1,
    "lambdarank_normalization": False,
    "lambdarank_score_normalization": False,
}
Predict = Callable[[np.ndarray], np.ndarray]


def ours(rows: Rows, rate: float) -> Predict:
    return (
        BoostedRanker(preset="lightgbm", n_estimators=ROUNDS, num_leaves=LEAVES, learning_rate=rate).fit(*rows).predict
    )


def pointwise(rows: Rows, rate: float) -> Predict:
    return _lightgbm(lightgbm.Dataset(rows.X, rows.Y.mean(axis=1)), rate, objective="cross_entropy")


def lambdarank(rows: Rows, rate: float, top: int = 30) -> Predict:
    data = lightgbm.Dataset(rows.X, rows.Y.sum(axis=1), group=np.unique(rows.groups, return_counts=True)[1])
    return _lightgbm(data, rate, objective="lambdarank", lambdarank_truncation_level=top, label_gain=[0, 1, 2])


def _lightgbm(data: lightgbm.Dataset, rate: float, **params: object) -> Predict:
    # Row-wise histograms are the faster here, and naming them saves LightGBM its own trial.
    shared = {"learning_rate": rate, "num_leaves": LEAVES, "force_row_wise": True, "verbosity": -1}
    return lightgbm.train(shared | params, data, ROUNDS).predict


def xgboost_pairwise(rows: Rows, rate: float, pairs: dict[str, object] = ONE_PAIR_A_ROW) -> Predict:
    params = pairs | {
        "objective": "rank:pairwise",
        "grow_policy": "lossguide",
        "max_depth": 0,
        "max_leaves": LEAVES,
        "eta": rate,
    }
    data = xgboost.QuantileDMatrix(rows.X, rows.Y.sum(axis=1), qid=rows.groups)
    return xgboost.train(params, data, ROUNDS).inplace_predict


def catboost_pairwise(rows: Rows, rate: float) -> Predict:
    """Symmetric trees of 32 leaves, its fastest kind, and about two sampled pairs a row."""
    groups = np.zeros(len(rows.X), int) if rows.groups is None else rows.groups
    loss = f"PairLogit:max_pairs={2 * len(groups) // len(np.unique(groups))}"
    model = catboost.CatBoostRanker(
        ROUNDS,
        rate,
        depth=5,
        loss_function=loss,
        metric_period=ROUNDS,
        verbose=False,
        allow_writing_files=False,
    )
    return model.fit(rows.X, rows.Y.sum(axis=1), group_id=groups).predict


def at_best_rate(fit: Callable[[Rows, float], Predict], problem: Problem) -> tuple[float, float]:
    """The folds' median rate and mean test AUC. Each finds its own rate, as its test rows validate another fold."""
    rates, aucs = zip(*(_search_rate(fit, fold) for fold in problem.folds), strict=True)
    return np.median(rates), np.mean(aucs)


def _search_rate(fit: Callable[[Rows, float], Predict], fold: Fold) -> tuple[float, float]:
    """Double or halve the learning rate while validation AUC improves; give the rate and its test AUC."""

    @cache
    def aucs(rate: float) -> list[float]:
        predict = fit(fold.train, rate)
        return [rows.mean_auc(predict(rows.X)) for rows in (fold.validation, fold.test)]

    rate = 0.2
    for factor in (2, 0.5):
        while 0.02 < rate * factor < 2 and aucs(rate * factor)[0] > aucs(rate)[0]:
            rate *= factor
    return rate, aucs(rate)[1]


def _problems(data_dir: Path) -> list[Problem]:
    problems = [banking(data_dir), generated(LARGE), generated(LARGE, group_size=100), mslr(data_dir)]
    for problem in problems:  # Compile, or load what is compiled.
        few = problem.train.take(np.arange(5000))
        for ranker in (BoostedRanker(MaxMin(), n_estimators=5), LinearRanker(MaxMin())):
            ranker.fit(*few)
    return problems


def against_pointwise(data_dir: Path) -> None:
    for problem in _problems(data_dir):
        train, large = problem.train, len(problem.train.X) >= LARGE
        mine, theirs = seconds(partial(ours, train, 0.1), partial(pointwise, train, 0.1), repeats=7)
        report(
            f"BoostedRanker / LightGBM pointwise: {problem.name}",
            mine / theirs,
            1.1 * large,
            detail=f"{mine:.2f} s",
        )


def against_pairwise(data_dir: Path) -> None:
    for problem in _problems(data_dir):
        large = len(problem.train.X) >= LARGE
        rate, auc = at_best_rate(ours, problem)
        peers = [
            ("XGBoost, one pair a row", xgboost_pairwise, 2.5),
            ("CatBoost PairLogit", catboost_pairwise, 5),
        ]
        if problem.name.startswith("MSLR"):
            peers += [
                ("XGBoost, its default pairs", partial(xgboost_pairwise, pairs={}), 2.5),
                ("lambdarank", lambdarank, 1.5),
                ("lambdarank, all pairs", partial(lambdarank, top=10_000), 2),
            ]
        for name, fit, target in peers:
            their_rate, their_auc = at_best_rate(fit, problem)
            fits = partial(ours, problem.train, rate), partial(fit, problem.train, their_rate)
            mine, theirs = seconds(*fits, repeats=1 if fit is catboost_pairwise else 3)  # It takes minutes.
            detail = f"AUC {their_auc:.4f} at rate {their_rate:g}; ours {auc:.4f} at {rate:g}"
            detail += ", **lower**" * bool(auc < their_auc)
            report(
                f"{name} / BoostedRanker: {problem.name}",
                theirs / mine,
                at_least=target * large,
                detail=detail,
            )


def at_defaults(data_dir: Path) -> None:
    """Each library as it comes, on MSLR's queries."""

    def scikit_learn(model: object) -> Callable[[Rows], Predict]:
        return lambda rows: (
            model.fit(rows.X, rows.Y.sum(axis=1), group=np.unique(rows.groups, return_counts=True)[1]).predict
        )

    fits = {
        "BoostedRanker": lambda rows: BoostedRanker().fit(*rows).predict,
        "lambdarank": scikit_learn(lightgbm.LGBMRanker(verbosity=-1)),
        "XGBoost": scikit_learn(xgboost.XGBRanker()),
    }
    problem = mslr(data_dir)
    aucs = {
        name: np.mean([fold.test.mean_auc(fit(fold.train)(fold.test.X)) for fold in problem.folds])
        for name, fit in fits.items()
    }
    times = dict(zip(fits, seconds(*(partial(fit, problem.train) for fit in fits.values()), repeats=3), strict=True))
    for name, target in [("lambdarank", 2), ("XGBoost", 2.5)]:
        detail = (
            f"AUC on the sample {aucs[name]:.4f}; ours {aucs['BoostedRanker']:.4f} in {times['BoostedRanker']:.1f} s"
        )
        report(
            f"{name} / BoostedRanker, at their defaults: {problem.name}",
            times[name] / times["BoostedRanker"],
            at_least=target,
            detail=detail,
        )


def linear(data_dir: Path) -> None:
    """The peer's time is the mean over the labels of one fit at its defaults."""
    for problem in _problems(data_dir):
        X, Y, groups = problem.train
        peers = (partial(LogisticRegression().fit, X, label) for label in Y.T)
        mine, *theirs = seconds(partial(LinearRanker().fit, X, Y, groups), *peers, repeats=3)
        report(
            f"LinearRanker / LogisticRegression: {problem.name}",
            mine / np.mean(theirs),
            1.5,
            detail=f"{mine:.3f} s",
        )


def maxmin(data_dir: Path) -> None:
    small = [generated(600, n_features=70, n_labels=6), generated(2000, n_features=100, n_labels=14)]
    for problem in [*small, banking(data_dir), generated(100_000, group_size=100)]:
        for ranker, target, repeats in ((BoostedRanker, 2, 3), (LinearRanker, 5, 9)):
            fits = [partial(ranker(objective).fit, *problem.train) for objective in (MaxMin(), LossAggregation())]
            test = problem.folds[0].test
            worst = [test.worst_auc(fit().predict(test.X)) for fit in fits]
            steered, plain = seconds(*fits, repeats=repeats)
            detail = "Min {:.3f} against {:.3f}".format(*worst)
            report(f"MaxMin / LoA, {ranker.__name__}: {problem.name}", steered / plain, target, detail=detail)
