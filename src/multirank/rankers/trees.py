"""What rankers of LightGBM trees share: binning the features, and opening saved trees safely."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import lightgbm
import numpy as np

from multirank.engine.compiled import thread_count

# With fewer cells to add up and bins to search, LightGBM's threads mostly wait, above all on a busy machine.
CELLS_PER_THREAD, BINS_PER_THREAD = 200_000, 5_000
_BY_SPLIT = (
    *("split_feature", "split_gain", "threshold", "decision_type", "left_child", "right_child"),
    *("internal_value", "internal_weight", "internal_count"),
)
_BY_LEAF = ("leaf_value", "leaf_weight", "leaf_count")


def common_params(n_rows: int, seed: int) -> dict[str, Any]:
    return {
        "min_data_in_leaf": min(20, max(1, n_rows // 20)),
        # LightGBM's own values for these two keep a small table's categories from ever splitting.
        "min_data_per_group": min(100, max(1, n_rows // 20)),
        "cat_smooth": min(10, n_rows / 200),
        "min_gain_to_split": 1e-7,  # Or rounding error alone would pass for a split.
        "seed": seed,
        "deterministic": True,
        "force_row_wise": True,
        "feature_pre_filter": False,
        "verbosity": -1,
    }


def bin_features(ranker: Any, features: Any, params: dict[str, Any]) -> tuple[lightgbm.Dataset, int]:
    """LightGBM's bins, and how many threads are worth using on them."""
    most_threads = thread_count(ranker.n_jobs)
    names = [re.sub(r'[\s\0",:\[\]{}]', "_", name) or "_" for name in ranker.feature_names()]  # It refuses these.
    if len(set(names)) < len(names):
        names = [f"{name}_{position}" for position, name in enumerate(names)]
    categorical: Any = list(_categories(ranker))
    binning = {"num_threads": most_threads} | params
    with lightgbm_errors():
        bins = lightgbm.Dataset(features, feature_name=names, categorical_feature=categorical, params=binning)
        n_bins = sum(map(bins.construct().feature_num_bin, range(features.shape[1])))
    return bins, min(most_threads, 1 + int(features.size / CELLS_PER_THREAD + n_bins / BINS_PER_THREAD))


def standalone(ranker: Any, trees: str) -> lightgbm.Booster:
    """A booster that holds no training rows, and reads a DataFrame's categories as the ranker does."""
    booster = lightgbm.Booster(model_str=trees)
    booster.pandas_categorical = list(_categories(ranker).values())
    return booster


def open_trees(ranker: Any, text: str) -> lightgbm.Booster:
    """Like `standalone`, for text from a file. LightGBM trusts its input, and aborts or hangs on a damaged tree."""
    n_features = len(ranker.feature_names())
    body, end, _ = text.partition("end of trees\n")
    head, *trees = re.split(r"(?m)^(?=Tree=)", body)
    header = _fields(head)
    expected = {
        "num_class": "1",
        "num_tree_per_iteration": "1",
        "max_feature_idx": str(n_features - 1),
        "tree_sizes": " ".join(str(len(tree)) for tree in trees),
    }
    if not (end and trees and expected.items() <= header.items() and all(_is_sound(t, n_features) for t in trees)):
        raise ValueError("its trees were cut or edited")
    # Without their sizes, trees are read on one thread, where an error is raised instead of ending the process.
    with lightgbm_errors():
        return standalone(ranker, re.sub(r"(?m)^tree_sizes=.*\n", "", body) + end)


@contextmanager
def lightgbm_errors() -> Iterator[None]:
    try:
        yield
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(f"LightGBM: {str(error).split(' at /')[0].strip()}") from None


def _categories(ranker: Any) -> dict[int, list[Any]]:
    return ranker.encoder_.categories() if ranker.encoder_ and not ranker.encoder_.scaler_ else {}


def _fields(text: str) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in text.split("\n")) if name}


def _is_sound(text: str, n_features: int) -> bool:
    tree = {name: np.array(value.split(), float) for name, value in _fields(text).items()}
    (n_leaves,), (n_sets,) = tree["num_leaves"].astype(int), tree["num_cat"].astype(int)
    if len(tree["leaf_value"]) != n_leaves or not np.isfinite(tree["leaf_value"]).all():
        return False
    features = np.concatenate([tree["split_feature"], tree.get("leaf_features", [])])
    if tree["is_linear"].any() and not tree["num_features"].sum() == len(tree["leaf_coeff"]) == len(
        tree["leaf_features"]
    ):
        return False
    if n_leaves == 1:
        return True
    if any(len(tree[name]) != n_leaves - 1 for name in _BY_SPLIT) or any(len(tree[n]) != n_leaves for n in _BY_LEAF):
        return False
    # Leaves are numbered from -1 downwards. Each, and each split but the root, is the child of one split.
    children = np.sort(np.concatenate([tree["left_child"], tree["right_child"]]))
    sets = tree["threshold"][tree["decision_type"] % 2 == 1]
    bounds = tree["cat_boundaries"] if n_sets else np.zeros(1)
    return (
        np.array_equal(children, np.delete(np.arange(-n_leaves, n_leaves - 1), n_leaves))
        and bool(((features >= 0) & (features < n_features)).all() and ((sets >= 0) & (sets < n_sets)).all())
        and len(bounds) == n_sets + 1
        and bool((np.diff(bounds, prepend=0, append=len(tree.get("cat_threshold", []))) >= 0).all())
    )
