"""The suite's data sets, its label pairs and its tables."""

import tarfile
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import servers

from multirank import LinearRanker, Split, label_aucs
from multirank.study.datasets import census, dataset_module
from multirank.study.datasets.transfer import Network, Unavailable
from multirank.study.parsing import generate
from multirank.study.suite.label_pairs import frequent_pairs, judge_pairs
from multirank.study.suite.rival import Rival
from multirank.study.suite_tables import tabulate_rule, tabulate_suite
from multirank.tabular.labels import binarise
from multirank.validation import check_rows

NETWORK = Network(timeout=10, attempts=2, backoff=0.01)


def archive_of(path):
    """Packed as UCI packs it."""
    name, content = path.name, path.read_bytes()
    if name == census.TABLES[0]:
        with tarfile.open(fileobj=(inner := BytesIO()), mode="w:gz") as tar:
            for table in census.TABLES:
                tar.add(path, table)
        name, content = "census.tar.gz", inner.getvalue()
    with ZipFile(outer := BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return outer.getvalue()


@pytest.mark.parametrize("name", ["census", "drugs", "myocardial"])
def test_a_download_is_retried_checked_and_parsed(name, tmp_path):
    module, folder = dataset_module(name), tmp_path / "downloads"
    generate(name, tmp_path, 200)
    plain = module.parse(module.locate(tmp_path), tmp_path / "unused", None).table
    assert binarise(plain, module.LABELS).mean().between(0.01, 0.6).all()
    with servers.serving() as server:
        server.files["/data.zip"] = content = archive_of(*module.locate(tmp_path))
        source = {"url": f"{server.url}/data.zip", "sha256": servers.sha256(content)}
        wrong = source | {"sha256": "0" * 64}
        if name == "myocardial":
            source = {"url": source["url"], "rows": 200, "priors": {"death": 0.4}}
            wrong = source | {"priors": {"death": 0.2}}
        for fault, given, cause in [
            ("html", source, "whole zip"),
            (None, wrong, "wrong checksum|other rows or priors"),
        ]:
            server.faults["data.zip"] = [fault]
            with pytest.raises(Unavailable, match=cause):
                module.download(folder, given, NETWORK)
            assert module.locate(folder) == []
        server.faults["data.zip"] = ["cut"]
        module.download(folder, source, NETWORK)
    (found,) = module.locate(folder)
    assert found.name in module.manual_route(folder)
    pd.testing.assert_frame_equal(module.parse([found], tmp_path / "unused", None).table[:200], plain)


def labelled(n=1500):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("xyz"))
    signals = X.to_numpy()[:, [0, 1, 2, 2]] * [1.3, 0.4, 4, 1] + rng.normal(size=(n, 4))
    Y = signals > np.quantile(signals, [0.5, 0.85, 0.8, 0.99], axis=0).diagonal()
    return X, check_rows(pd.DataFrame(Y, columns=["even", "lagging", "leading", "rare"]))


def test_the_test_rows_labels_cannot_change_a_prediction():
    X, rows = labelled()
    pairs, (partition,) = frequent_pairs(rows, 50), Split("random", 1).partitions(rows)
    flipped = rows.labels.copy()
    flipped[:, partition[1]] = np.random.default_rng(1).integers(2, size=(4, len(partition[1])))
    candidates = [LinearRanker(l2=0.001), LinearRanker(l2=1)]
    first, second = (
        judge_pairs(candidates, X, each, pairs, partition, 0) for each in (rows, replace(rows, labels=flipped))
    )
    assert first[["pair", "predicted"]][:2].to_numpy().tolist() == [["even, lagging", "loa"], ["even, leading", "laa"]]
    tested = list(first.filter(regex="auc_"))
    pd.testing.assert_frame_equal(first.drop(columns=tested), second.drop(columns=tested))
    assert len(first) == 3 and (first[tested] != second[tested]).all(axis=None)


def test_the_rule_is_counted_over_the_decided_pairs():
    mins = {"min_auc_laa": [0.7, 0.6, 0.6, 0.6], "min_auc_loa": [0.6, 0.7, 0.7, 0.601], "min_auc_maxmin": 0.7}
    pairs = pd.DataFrame(
        {"dataset": "d", "model": "linear", "data": "", "predicted": ["laa", "loa", "laa", "loa"], **mins}
    )
    row = tabulate_rule({"label_pairs": pairs})[0].iloc[0]
    assert row[["pairs", "decided", "rule_right", "always_laa_right", "always_loa_right"]].tolist() == [4, 3, 2, 1, 2]


def test_the_suite_pairs_each_seed_with_the_rivals():
    index = {
        "task": ["t"],
        "seed": [0, 1],
        "contestant": ["rival", "blend"],
        "objective": ["loa", "maxmin"],
        "label": ["a", "b"],
    }
    found = pd.MultiIndex.from_product(index.values(), names=list(index)).to_frame(index=False)
    ours = found["contestant"] == "blend"
    found = found.assign(auc=0.6 + 0.1 * found["seed"] + ours * (found["label"] == "a") * (0.02 + 0.04 * found["seed"]))
    row = tabulate_suite({"suite": found.assign(fit_seconds=4 - 3 * ours, predict_seconds=1, data="")})[0].iloc[1]
    wanted = ["mean_auc_minus_rival", "lowest_mean_auc_minus_rival", "min_auc_minus_rival", "fit_time_over_rival"]
    assert row[wanted].tolist() == pytest.approx([0.02, 0.01, 0, 0.25])


def test_the_rival_tunes_its_blend_for_min():
    X, rows = labelled(6000)
    rival = Rival(X.to_numpy()[:3000], [], rows.with_labels(["even", "lagging"]).take(np.arange(3000)), 0, 1)
    aucs = {
        name: label_aucs(rows.labels[:2, 3000:].T, scores)
        for name, scores in rival.predict(X.to_numpy()[3000:]).items()
    }
    assert aucs["maxmin"].min() > aucs["loa"].min() + 0.02 and aucs["loa"].mean() > aucs["maxmin"].mean()
