"""Metrics and readers against peers, and how every kernel and reader grows with its input."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import rapidstats
import scors
from measuring import report, seconds
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import roc_auc_score
from standin import enlarged_letor

from multirank import LabelAggregation, LossAggregation, PairwiseLoss, evaluate, label_aucs
from multirank.study.datasets.mslr import locate
from multirank.tabular.read import read_table


def _scored(n_rows: int, n_labels: int = 2) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    scores = rng.normal(size=n_rows)
    return scores[:, None] + rng.normal(size=(n_rows, n_labels)) > np.linspace(0, 1.5, n_labels), scores


def _letor_file(data_dir: Path, folder: str, n_rows: int) -> Path:
    path = Path(folder, f"{n_rows}.txt")
    with path.open("wb") as file:
        file.writelines(enlarged_letor(locate(data_dir / "mslr")[0], n_rows))
    return path


def metrics(data_dir: Path) -> None:
    Y, scores = _scored(2_000_000, 1)
    label = Y[:, 0].copy()
    peers = [roc_auc_score, scors.roc_auc, rapidstats.metrics.roc_auc]
    calls = [partial(auc, label, scores) for auc in (label_aucs, *peers)]
    np.testing.assert_allclose([np.ravel(call())[0] for call in calls], calls[1](), atol=1e-6)
    mine, sklearn, *rust = seconds(*calls)
    report("scikit-learn / label_aucs: 2 million rows", sklearn / mine, at_least=10, detail=f"{mine:.3f} s")
    report("the faster of scors and rapidstats / label_aucs", min(rust) / mine, at_least=2)

    Y, scores = _scored(3_600_000, 1)
    frame = pd.DataFrame({"label": Y[:, 0], "score": scores, "query": np.arange(len(Y)) // 120})
    (mine,) = seconds(lambda: label_aucs(Y, scores, frame["query"]))
    (theirs,) = seconds(
        lambda: frame.groupby("query").apply(lambda own: roc_auc_score(own["label"], own["score"])), repeats=1
    )
    report("pandas group-by / label_aucs: 30,000 queries", theirs / mine, at_least=100, detail=f"{mine:.3f} s")

    with tempfile.TemporaryDirectory() as folder:
        path = _letor_file(data_dir, folder, 50_000)
        read_table(path)
        mine, theirs = seconds(partial(read_table, path), partial(load_svmlight_file, path), repeats=3)
    report("load_svmlight_file / our reader: 50,000 rows", theirs / mine, at_least=10, detail=f"{mine:.3f} s")


def _work(data_dir: Path, folder: str, scale: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    n_rows = 500_000 * scale
    Y, scores = _scored(n_rows)
    for shape, groups in (("one group", None), ("queries", np.arange(n_rows) // 100)):
        for surrogate in ("logistic", "hinge"):
            yield (
                f"{surrogate} engine, {shape}",
                partial(PairwiseLoss(LossAggregation(), Y, surrogate, groups), scores),
            )
        yield f"label_aucs, {shape}", partial(label_aucs, Y, scores, groups)
        yield f"evaluate, {shape}", partial(evaluate, Y, scores, groups)
    wide = PairwiseLoss(LossAggregation(), Y)
    for deviation in (2.5e4, 2.5e5):
        yield f"logistic engine, scores with a deviation of {deviation:,.0f}", partial(wide, deviation * scores)
    yield "LETOR reader", partial(read_table, _letor_file(data_dir, folder, 50_000 * scale))
    table = pd.DataFrame({"label": Y[:, 0], "score": scores.round(4), "kind": np.where(Y[:, 1], "a", "b")})[
        : n_rows // 10
    ]
    for suffix, write in (
        ("csv", partial(table.to_csv, index=False)),
        ("parquet", table.to_parquet),
        ("jsonl", partial(table.to_json, orient="records", lines=True)),
    ):
        write(path := Path(folder, f"{scale}.{suffix}"))
        yield f"{suffix} reader", partial(read_table, path)


def _peak_bytes(call: Callable[[], Any]) -> int:
    """What Python, NumPy, Numba and Arrow allocate at most."""
    arrow = pyarrow.default_memory_pool()
    pyarrow.set_memory_pool(counted := pyarrow.proxy_memory_pool(arrow))
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1] + counted.max_memory()
    tracemalloc.stop()
    pyarrow.set_memory_pool(arrow)
    return peak


def growth(data_dir: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for (name, small), (_, large) in zip(_work(data_dir, folder, 1), _work(data_dir, folder, 10), strict=True):
            small(), large()
            less, more = seconds(small, large)
            memory = _peak_bytes(large) / _peak_bytes(small)
            detail = f"{more:.3f} s; memory × {memory:.1f}" + (" **missed**" if memory > 11 else "")
            report(f"10 × the rows: {name}", more / less, 12, detail=detail)
    (two, scores), (sixteen, _) = _scored(500_000), _scored(500_000, 16)
    for objective in (LossAggregation(), LabelAggregation()):
        for shape, groups in (("one group", None), ("queries", np.arange(500_000) // 100)):
            few, many = seconds(
                *(partial(PairwiseLoss(objective, Y, groups=groups), scores) for Y in (two, sixteen)),
                repeats=9,
            )
            report(f"16 labels / 2: {type(objective).__name__}, {shape}", many / few, 8)
