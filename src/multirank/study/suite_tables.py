"""The suite's tables: the label pairs, how often the rule is right, and our rankers against the rival."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.typesetting import Cell, Table, signed

TIE = 0.002  # Mins that differ by no more have no winner.
CONTESTANTS = {"rival": "Rival", "blend": "BlendedRanker", "lightgbm": "BoostedRanker"}
MODELS = {"linear": "linear", "lightgbm": "LightGBM"}


def tabulate_label_pairs(trials: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, Table]:
    pairs = trials["label_pairs"]
    numbers = pairs[["dataset", "model", *pairs.columns.drop(["dataset", "model"])]]
    blocks = [
        [
            [
                *map(Cell, (row.dataset, MODELS.get(row.model, row.model), row.skewed, row.other, signed(row.lead))),
                Cell(objective_titles()[row.predicted]),
                *(Cell(f"{value:.3f}") for value in (row.min_auc_laa, row.min_auc_loa, row.min_auc_maxmin)),
            ]
            for row in own.itertuples()
        ]
        for _, own in numbers.groupby(["dataset", "model"], sort=False)
    ]
    header = ["Data set", "Model", "More skewed", "Other", "Lead", "Predicted", "LaA", "LoA", "MaxMin"]
    notes = [
        "Lead: the more skewed label's AUC minus the other's, cross-validated on the training rows.",
        _sources(pairs),
    ]
    return numbers, Table("Every pair of labels.", header, "llllrrrrr", blocks, notes, ("Min on the test rows", 3))


def tabulate_rule(trials: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, Table]:
    parts = [trials["label_pairs"], trials["label_pairs"].assign(dataset="all real pairs")]
    parts += [trials["sweep_checks"].assign(dataset="Banking sweeps")] if "sweep_checks" in trials else []
    parts += [_generated_pairs(trials["synthetic"])] if "synthetic" in trials else []
    records = []
    for (dataset, model), own in pd.concat(parts).groupby(["dataset", "model"], sort=False):
        gain = own["min_auc_laa"] - own["min_auc_loa"]
        winner = pd.Series(np.select([gain > TIE, gain < -TIE], ["laa", "loa"], ""), own.index)
        chosen = own["min_auc_laa"].where(own["predicted"] == "laa", own["min_auc_loa"])
        records.append(
            {"dataset": dataset, "model": model, "pairs": len(own), "decided": (winner != "").sum()}
            | {"rule_right": (winner == own["predicted"]).sum()}
            | {f"always_{name}_right": (winner == name).sum() for name in ("laa", "loa")}
            | {"mean_min_rule": chosen.mean()}
            | {f"mean_min_{name}": own[f"min_auc_{name}"].mean() for name in ("laa", "loa", "maxmin")}
        )
    numbers = pd.DataFrame(records)
    rows = [
        [Cell(f"{cell:.3f}" if isinstance(cell, float) else MODELS.get(cell, str(cell))) for cell in row]
        for row in numbers.itertuples(index=False)
    ]
    header = ["Labels", "Model", "Pairs", "Decided", "Rule", "Always LaA", "Always LoA", "Rule", "LaA", "LoA", "MaxMin"]
    notes = [
        "The rule: LoA has the better Min when the more skewed label lags, and LaA when it leads. It is applied to "
        f"training rows and judged on test rows; on generated data both are the population. "
        f"A pair is decided if the Mins differ by more than {TIE}. "
        "Pairs share rows and labels, so there are no intervals.",
        _sources(trials["label_pairs"]),
    ]
    caption = "In how many decided pairs each advice names the objective with the better Min."
    return numbers, Table(caption, header, "ll" + "r" * 9, [rows], notes, ("Mean Min", 4))


def _generated_pairs(best: pd.DataFrame) -> pd.DataFrame:
    """Label 2 is the skewed one."""
    skewed = best[best["prior"] > 0.5].assign(lead=best["auc_2"] - best["auc_1"])
    wide = skewed.pivot(index=["angle", "tau", "prior"], columns="objective", values=["min_auc", "lead"])
    predicted = np.where(wide["lead"][["laa", "loa"]].mean(axis=1) > 0, "laa", "loa")
    return (
        wide["min_auc"]
        .add_prefix("min_auc_")
        .reset_index()
        .assign(predicted=predicted, dataset="generated grid", model="best scorers")
    )


def tabulate_suite(trials: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, Table]:
    """Each label's AUC is averaged over a seed's folds before their mean or minimum is taken."""
    found, keys = trials["suite"], ["task", "contestant", "seed"]
    by_label = found.groupby(["objective", *keys, "label"], sort=False)["auc"].mean()
    by_seed = found.groupby(keys, sort=False)[["fit_seconds", "predict_seconds"]].mean()
    by_seed["mean_auc"], by_seed["min_auc"] = (
        by_label["loa"].groupby(keys).mean(),
        by_label["maxmin"].groupby(keys).min(),
    )
    by_seed = by_seed.reset_index()
    rival = by_seed[by_seed["contestant"] == "rival"].drop(columns="contestant")
    paired = by_seed.merge(rival, on=["task", "seed"], suffixes=("", "_rival"))
    for metric in ("mean_auc", "min_auc"):
        paired[f"{metric}_minus_rival"] = paired[metric] - paired[f"{metric}_rival"]
    for step in ("fit", "predict"):
        paired[f"{step}_time_over_rival"] = paired[f"{step}_seconds"] / paired[f"{step}_seconds_rival"]
    columns = ["mean_auc", "min_auc", *paired.filter(regex="(minus|over)_rival$")]
    # A task that ran with fewer seeds, for its time alone, stays out of the average.
    seeds = paired.groupby("task")["seed"].transform("nunique")
    average = paired[seeds == seeds.max()].groupby(["contestant", "seed"], sort=False)[columns].mean().reset_index()
    grouped = pd.concat([paired, average.assign(task="average")]).groupby(["task", "contestant"], sort=False)
    differences = grouped[["mean_auc_minus_rival", "min_auc_minus_rival"]]
    ranges = [differences.min().add_prefix("lowest_"), differences.max().add_prefix("highest_")]
    numbers = pd.concat([grouped[columns].mean(), *ranges, grouped.size().rename("seeds")], axis=1).reset_index()
    numbers["data"] = numbers["task"].map(found.groupby("task")["data"].first()).fillna("the tasks with the most seeds")
    blocks = [
        [_suite_row(row, at == 0) for at, row in enumerate(own.to_dict("records"))]
        for _, own in numbers.groupby("task", sort=False)
    ]
    header = ["Task", "Ranker", "Mean", "Min", "Mean − rival's", "Min − rival's", "Fit", "Predict"]
    notes = [
        "The rival is one tuned LightGBM classifier a label, blended. Mean is the mean AUC under LoA, and Min "
        "the worst label's under MaxMin. Differences are paired over shared folds; "
        "brackets give their range over the split seeds.",
        _sources(found),
    ]
    return numbers, Table(
        "Our rankers at their defaults, against the rival.", header, "llrrrrrr", blocks, notes, ("Time / rival's", 2)
    )


def _suite_row(row: Mapping[Any, Any], is_first: bool) -> list[Cell]:
    def difference(metric: str) -> str:
        mean, low, high = (signed(row[f"{part}{metric}_minus_rival"]) for part in ("", "lowest_", "highest_"))
        return mean if row["seeds"] == 1 else f"{mean} [{low}, {high}]"

    cells = [
        f"{row['task']}" * is_first,
        CONTESTANTS[f"{row['contestant']}"],
        f"{row['mean_auc']:.3f}",
        f"{row['min_auc']:.3f}",
    ]
    against = [
        difference("mean_auc"),
        difference("min_auc"),
        *(f"{row[f'{step}_time_over_rival']:.2f}" for step in ("fit", "predict")),
    ]
    return list(map(Cell, cells + ([""] * 4 if row["contestant"] == "rival" else against)))


def _sources(found: pd.DataFrame) -> str:
    return f"Data: {'; '.join(found['data'].unique())}."


SUITE_TABLES = {"label_pairs": tabulate_label_pairs, "label_rule": tabulate_rule, "suite": tabulate_suite}
