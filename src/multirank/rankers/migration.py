"""Rewrite a saved model of format version 1 as version 2, with the same scores.

Version 1 kept a table's encoder beside the ranker, and the ranker had a second coding of categories of its own.
"""

from typing import Any

import numpy as np

from multirank.tabular.encoder import TableEncoder

type Document = dict[str, Any]


def from_version_1(document: Document) -> Document:
    ranker = document["ranker"] | {"encoder": None}
    ranker["params"] = ranker["params"] | {"encoder": None}
    if ranker["model"] == "lightgbm":
        ranker["params"]["preset"] = "lightgbm"
    else:
        ranker["spreads"] = np.ones(len(ranker["coefficients"]))  # They were not kept.
    categories = dict(ranker.get("categories", []))
    if "encoder" in document:
        return {"ranker": _with_table_encoder(ranker, document, categories), "roles": None, "had_header": True}
    if ranker["model"] == "linear":
        ranker["params"]["standardize"] = False
    if ranker["feature_names"] or categories:
        names = ranker["feature_names"] or [f"x{position}" for position in range(ranker["n_features"])]
        columns = [
            {"name": name, "kind": "category", "coding": {"levels": categories[position]}}
            if position in categories
            else {"name": name, "kind": "number", "coding": {}}
            for position, name in enumerate(names)
        ]
        ranker["encoder"] = _encoder({}, names, columns) | {"by_name": bool(ranker["feature_names"])}
    return {"ranker": ranker}


def _encoder(params: Document, names: list[str], columns: list[Document]) -> Document:
    return {"params": params, "names": names, "by_name": True, "conventions": [], "columns": columns, "scaler": None}


def _with_table_encoder(ranker: Document, document: Document, categories: dict[int, list[str]]) -> Document:
    old, linear = document["encoder"], ranker["model"] == "linear"
    columns = [
        each for each in old["columns"] if [] not in (each["coding"].get(key) for key in ("levels", "vocabulary"))
    ]
    for column in columns:
        if column["kind"] == "date":
            column["coding"]["circles"] = linear
    params = {"scaling": "standard" if linear else None, "text": old["text"], "tidy": True}
    encoder = _encoder(params, [column["name"] for column in old["columns"]], columns)
    encoder["conventions"] = document.get("conventions", [])
    if linear:
        scales = [scale for column in columns for scale in column["scales"]]
        encoder["scaler"] = {
            "sizes": TableEncoder.from_dict(encoder).category_sizes(),
            "log": False,
            **dict.fromkeys(("low", "high"), [None] * len(scales)),
            **{key: [scale[key] for scale in scales] for key in ("mean", "deviation", "flag_missing")},
        }
        ranker["coefficients"] = np.array(ranker["coefficients"])[_feature_order(columns, scales)]
    else:  # The trees knew the categories by their codes, sorted as text.
        codings = [column["coding"] for column in columns if column["kind"] == "category"]
        for coding, codes in zip(codings, categories.values(), strict=True):
            coding["levels"] = [coding["levels"][int(code)] for code in codes]
    return ranker | {"encoder": encoder, "params": ranker["params"] | {"encoder": params}}


def _feature_order(columns: list[Document], scales: list[Document]) -> np.ndarray:
    """Each flag followed its number, and words stood among the categories. Now each sort has its own stretch."""
    number, flag, indicator, word = range(4)
    sorts = [sort for scale in scales for sort in (number, flag)[: 1 + scale["flag_missing"]]]
    for column in columns:
        if not column["scales"]:
            coding = column["coding"]
            sorts += [indicator] * len(coding.get("levels", [])) + [word] * len(coding.get("vocabulary", []))
    return np.argsort(sorts, kind="stable")
