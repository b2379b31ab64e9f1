"""The jobs around a fit: the trade-off, guarding a label, serving a request, and the PyTorch loss."""

import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import lightgbm
import numpy as np
from commands import shop_table
from measuring import report, seconds
from problems import parse
from sklearn.model_selection import cross_val_predict, train_test_split

from multirank import (
    BlendedRanker,
    BoostedRanker,
    Constrained,
    LossAggregation,
    SingleLabel,
    label_aucs,
    load,
    pareto_front,
)

REPEATED_CALLS = 200


def _banking(data_dir: Path) -> tuple:
    table = parse("banking", data_dir)[0]
    return table.drop(columns=["housing", "loan"]), table[["housing", "loan"]] == "yes"


def front(data_dir: Path) -> None:
    X, Y = _banking(data_dir)
    whole, one = seconds(
        partial(pareto_front, BlendedRanker(), X, Y, n_points=50), partial(BlendedRanker().fit, X, Y), repeats=3
    )
    report("pareto_front, 50 points / one fit of the blend: Banking", whole / one, 1.5, detail=f"{whole:.1f} s")


def guard(data_dir: Path) -> None:
    """Lose at most 0.01 on mortgage against a mortgage-only model, whose training rows get out-of-fold scores."""
    X, X_test, Y, Y_test = train_test_split(*_banking(data_dir), test_size=0.3, random_state=0)
    for ranker in (BoostedRanker, BlendedRanker):
        alone = ranker(SingleLabel("housing"))
        baseline = cross_val_predict(alone, X, Y, cv=5)
        guarded = ranker(Constrained("loan", max_loss={"housing": 0.01})).fit(X, Y, baseline=baseline)
        mortgage, loan = label_aucs(Y_test, guarded.predict(X_test)) - label_aucs(
            Y_test, alone.fit(X, Y).predict(X_test)
        )
        report(
            f"100 × the gain on loan, {ranker.__name__}: Banking",
            100 * loan,
            at_least=2.5,
            detail=f"mortgage {mortgage:+.4f}",
        )


def _repeated(call: partial) -> partial:
    return partial(lambda: [call() for _ in range(REPEATED_CALLS)])


def serve(data_dir: Path) -> None:
    shop = shop_table(20_000)
    for name, (X, Y) in {
        "Banking": _banking(data_dir),
        "generated": (shop.drop(columns=["a", "b"]), shop[["a", "b"]]),
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            BoostedRanker(preset="lightgbm").fit(X, Y).save(Path(folder, "model"))
            ours = load(Path(folder, "model"))
        frame = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
        theirs = lightgbm.LGBMRegressor(verbosity=-1).fit(frame, Y.sum(axis=1))
        calls = partial(ours.predict, X[:50].to_dict("records")), partial(theirs.predict, frame[:50])
        mine, wrapper = seconds(*map(_repeated, calls))
        report(
            f"50 dicts / LightGBM's wrapper on a DataFrame: {name}",
            mine / wrapper,
            1,
            detail=f"{1000 * mine / REPEATED_CALLS:.2f} ms",
        )


def torch_loss(_: Path) -> None:
    if not find_spec("torch"):
        print("| RankingLoss | | | not run: PyTorch is not installed |")
        return
    import torch

    from multirank.torch import RankingLoss

    def broadcast(scores: torch.Tensor, Y: torch.Tensor) -> torch.Tensor:
        losses = torch.nn.functional.softplus(scores[None] - scores[:, None])
        pairs = (label[:, None] * (1 - label[None]) for label in Y.T)
        return sum((losses * own).sum() / own.sum() for own in pairs) / Y.shape[1]

    def step(loss: object, scores: torch.Tensor, Y: torch.Tensor, calls: int) -> None:
        for _ in range(calls):
            loss(scores, Y).backward()

    for batch, calls, target in [(256, 300, 1 / 1.5), (4096, 5, 20)]:
        rng = np.random.default_rng(0)
        scores, Y = (
            torch.tensor(rng.normal(size=batch), dtype=torch.float32, requires_grad=True),
            torch.tensor(rng.random((batch, 2)) < 0.3).float(),
        )
        mine, theirs = seconds(
            *(partial(step, loss, scores, Y, calls) for loss in (RankingLoss(LossAggregation()), broadcast))
        )
        report(
            f"broadcast loss / RankingLoss, forward and backward: batch of {batch:,}",
            theirs / mine,
            at_least=round(target, 2),
            detail=f"{1000 * mine / calls:.2f} ms",
        )
