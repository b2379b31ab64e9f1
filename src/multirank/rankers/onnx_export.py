"""A fitted ranker as an ONNX model, with its preprocessing. It needs the extra `onnx`."""

import re
from functools import singledispatch
from importlib.util import find_spec
from typing import Any

import lightgbm
import numpy as np

from multirank.rankers.blended import BlendedRanker
from multirank.rankers.boosted import BoostedRanker
from multirank.rankers.linear import LinearRanker
from multirank.tabular.features import Category, Number
from multirank.tabular.names import listing
from multirank.tabular.scaling import Scaler

if not (find_spec("onnx") and find_spec("onnxmltools")):
    raise ValueError("Exporting needs the extra `onnx`: in multirank's folder, run pip install '.[onnx]'")

import onnx
import onnxmltools
import pandas as pd
from onnx import TensorProto, helper, numpy_helper
from onnxmltools.convert.common.data_types import FloatTensorType

OPSET, ML_OPSET, IR_VERSION = 15, 2, 8


class Graph:
    """Collects nodes. Arrays among a node's inputs become constants."""

    def __init__(self, reserved: list[str]) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.prefix = "_"
        while any(name.startswith(self.prefix) for name in reserved):
            self.prefix += "_"

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{self.prefix}{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], name=output, **attributes))
        return output

    def double(self, values: str) -> str:
        return self("Cast", values, to=TensorProto.DOUBLE)

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"{self.prefix}constant{len(self.constants)}"))
        return self.constants[-1].name


def to_onnx(ranker: Any) -> bytes:
    codings = ranker.encoder_.codings_ if ranker.encoder_ else dict.fromkeys(ranker.feature_names(), Number())
    if refused := [name for name, coding in codings.items() if not isinstance(coding, Number | Category)]:
        raise ValueError(
            f"Dates and text cannot be exported: {listing(refused)}. Ignore them, or turn them into numbers"
        )
    graph, inputs, columns = Graph(list(codings)), [], []
    for name, coding in codings.items():
        is_text = isinstance(coding, Category) and any(isinstance(level, str) for level in coding.levels)
        inputs.append(
            helper.make_tensor_value_info(name, TensorProto.STRING if is_text else TensorProto.FLOAT, ["rows", 1])
        )
        columns.append(_codes(graph, name, coding, is_text) if isinstance(coding, Category) else name)
    scores = _scores(ranker, graph, graph("Concat", *columns, axis=1))
    output = "score" if "score" not in codings else f"{graph.prefix}score"
    graph.nodes.append(helper.make_node("Identity", [scores], [output]))
    outputs = [helper.make_tensor_value_info(output, TensorProto.DOUBLE, ["rows", 1])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "multirank", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", ML_OPSET)],
        ir_version=IR_VERSION,
        producer_name="multirank",
    )
    onnx.checker.check_model(model)
    return model.SerializeToString()


@singledispatch
def _scores(ranker: Any, graph: Graph, matrix: str) -> str:
    """From the encoder's unscaled matrix, in single precision, to a column of scores."""
    raise ValueError(f"{type(ranker).__name__} cannot be exported")


@_scores.register
def _(ranker: LinearRanker, graph: Graph, matrix: str) -> str:
    if ranker.encoder_ and ranker.encoder_.scaler_:
        return _linear(graph, matrix, ranker.encoder_.scaler_, ranker.coef_[:, None])
    return graph("MatMul", graph.double(matrix), ranker.coef_[:, None])


@_scores.register
def _(ranker: BoostedRanker, graph: Graph, matrix: str) -> str:
    return _trees(graph, _for_trees(ranker, graph, matrix), ranker.booster_)


@_scores.register
def _(ranker: BlendedRanker, graph: Graph, matrix: str) -> str:
    model, features = ranker.chances_, _for_trees(ranker, graph, matrix)
    raw = graph("Concat", *(_trees(graph, features, booster) for booster in model.boosters), axis=1)
    logits = graph("Add", graph("MatMul", raw, model.tree_weights), model.intercepts)
    if model.scaler is not None and model.coefficients is not None:
        logits = graph("Add", logits, _linear(graph, matrix, model.scaler, model.coefficients))
    return graph("MatMul", graph("Sigmoid", logits), ranker.blend_weights_[:, None])


def _codes(graph: Graph, name: str, coding: Category, is_text: bool) -> str:
    """ONNX cannot fold letter case, so each level is listed in its usual spellings."""
    if is_text:
        texts = [str(level) for level in coding.levels]
        keys = sorted({spell(text) for text in texts for spell in (str, str.lower, str.upper, str.title, str.strip)})
        mapping: dict[str, Any] = {"keys_strings": keys, "values_floats": coding.encode(pd.Series(keys))[0].tolist()}
    elif len(np.unique(np.array(coding.levels, np.float32))) < len(coding.levels):
        raise ValueError(f"The codes in {name!r} are too long for ONNX's numbers; make them text")
    else:
        mapping = {
            "keys_floats": list(map(float, coding.levels)),
            "values_floats": list(map(float, range(len(coding.levels)))),
        }
    return graph("LabelEncoder", name, domain="ai.onnx.ml", default_float=float("nan"), **mapping)


def _for_trees(ranker: Any, graph: Graph, matrix: str) -> str:
    """LightGBM treats an unknown category like one that no split names, but the converter would send it as a 0."""
    if ranker.encoder_ and ranker.encoder_.scaler_:
        raise ValueError("Trees on scaled features cannot be exported")
    categorical = np.isin(
        range(len(ranker.feature_names())), list(ranker.encoder_.categories() if ranker.encoder_ else ())
    )
    return graph("Where", graph("And", graph("IsNaN", matrix), categorical), np.array(-1, np.float32), matrix)


def _trees(graph: Graph, features: str, booster: lightgbm.Booster) -> str:
    text = booster.model_to_string()
    if "is_linear=1" in text or "zero_as_missing" in re.sub(r"\[zero_as_missing: 0\]", "", text):
        raise ValueError("Trees with linear_tree or zero_as_missing cannot be exported")
    # The converter wants an objective that it knows. Regression gives the raw scores.
    text = re.sub(r"(?m)^(?:objective=.*\n)?(?=feature_names=)", "objective=regression\n", text, count=1)
    text = text.partition("end of trees\n")[0] + "end of trees\n"  # The parameters after that name the objective too.
    # A threshold is rounded down, so that it splits single-precision input exactly as before.
    text = re.sub(r"(?m)^threshold=(.*)$", lambda found: f"threshold={_rounded_down(found[1])}", text)
    plain = lightgbm.Booster(model_str=re.sub(r"(?m)^tree_sizes=.*\n", "", text))
    shape = [("features", FloatTensorType([None, booster.num_feature()]))]
    converted = onnxmltools.convert_lightgbm(plain, initial_types=shape, target_opset=OPSET)
    (ensemble,) = (node for node in converted.graph.node if node.op_type == "TreeEnsembleRegressor")
    attributes = {each.name: helper.get_attribute_value(each) for each in ensemble.attribute}
    return graph.double(graph(ensemble.op_type, features, domain=ensemble.domain, **attributes))


def _rounded_down(thresholds: str) -> str:
    exact = np.array(thresholds.split(), float).clip(-3e38, 3e38)
    near = exact.astype(np.float32)
    return " ".join(map(repr, np.where(near > exact, np.nextafter(near, np.float32(-np.inf)), near).tolist()))


def _linear(graph: Graph, matrix: str, scaler: Scaler, coefficients: np.ndarray) -> str:
    """`Scaler.linear_scores`, as nodes."""
    numbers, parts = np.flatnonzero(scaler.sizes == 0), []
    sizes = [len(numbers), scaler.flag_missing.sum(), scaler.flag_clipped.sum(), *scaler.sizes[scaler.sizes > 0]]
    of_values, of_missing, of_clipped, *of_categories = np.split(coefficients, np.cumsum(sizes)[:-1])
    if len(numbers):
        raw = graph.double(graph("Gather", matrix, numbers.astype(np.int64), axis=1))
        too_low, too_high = graph("Less", raw, scaler.low), graph("Greater", raw, scaler.high)
        values = graph("Where", too_low, scaler.low, graph("Where", too_high, scaler.high, raw))
        missing = graph("Not", graph("Less", graph("Abs", values), np.array(np.inf)))
        if scaler.log:
            values = graph("Mul", graph("Sign", values), graph("Log", graph("Add", graph("Abs", values), np.ones(1))))
        scaled = graph("Where", missing, np.zeros(1), graph("Div", graph("Sub", values, scaler.mean), scaler.deviation))
        parts.append(graph("MatMul", scaled, of_values))
        for flags, flagged, own in [
            (missing, scaler.flag_missing, of_missing),
            (graph("Or", too_low, too_high), scaler.flag_clipped, of_clipped),
        ]:
            by_number = np.zeros_like(of_values)
            by_number[flagged] = own
            parts.append(graph("MatMul", graph.double(flags), by_number))
    for column, own in zip(np.flatnonzero(scaler.sizes), of_categories, strict=True):
        codes = graph("Gather", matrix, np.array(column, np.int64), axis=1)
        codes = graph("Where", graph("IsNaN", codes), np.array(len(own), np.float32), codes)
        parts.append(graph("Gather", np.vstack([own, 0 * own[:1]]), graph("Cast", codes, to=TensorProto.INT64)))
    return graph("Sum", *parts)
