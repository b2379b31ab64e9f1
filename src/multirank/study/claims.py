"""Judge each of the paper's claims, in each setting, from the run's own AUCs.

A claim is a list of comparisons that it says are above 0. It is reversed if any is wholly below 0, holds if all
are wholly above, and is otherwise inconclusive.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.table_files import write_table
from multirank.reporting.typesetting import Cell, Table
from multirank.selection.summary import Estimate, estimate, metrics_by_trial
from multirank.study.table_plan import TablePlan

STATEMENTS = {
    1: "Banking: LaA has the best Min of the four, and a smaller Diff than LoA.",
    2: "MSLR: LaA Pareto-dominates LoA.",
    3: "HelpSteer: LoA's Diff exceeds LaA's in every setting.",
    4: "Synthetic: as label 2 grows more skewed, LoA's Diff grows and LaA's stays lower.",
}
COLUMNS = [
    "claim",
    "setting",
    "verdict",
    "measure",
    "paper",
    "ours",
    "ci_low",
    "ci_high",
    "evidence",
    "dataset",
    "data",
]
PUBLISHED_ROUNDING = 0.005  # The paper's MSLR table has two decimals, and calls 0.73 against 0.73 no worse.
INTEGRATION_ERROR = 0.002  # Population AUCs have no sampling error; this bounds the lattice's.


class Comparison(NamedTuple):
    """`slack` is how far below 0 the interval may reach, where the claim only says "no worse"."""

    measure: str
    found: Estimate
    paper: float = np.nan
    slack: float = 0.0


def judge(comparisons: list[Comparison]) -> dict[str, Any]:
    """The verdict, with the comparison that decides it."""
    if any(each.found.trials == 0 for each in comparisons):
        return {"verdict": "not run", "evidence": "an AUC is undefined in every trial"}
    if against := [each for each in comparisons if each.found.high < 0]:
        verdict, deciding = "reversed", min(against, key=lambda each: each.found.high)
    else:
        holds = all(each.found.low > -each.slack for each in comparisons) and any(
            each.found.low > 0 for each in comparisons
        )
        verdict = "holds" if holds else "inconclusive"
        deciding = min(comparisons, key=lambda each: each.found.low + each.slack)
    evidence = "; ".join(
        f"{each.measure}: {each.found.mean:+.4f} [{each.found.low:+.4f}, {each.found.high:+.4f}]"
        for each in comparisons
    )
    found = deciding.found
    return {
        "verdict": verdict,
        "measure": deciding.measure,
        "paper": deciding.paper,
        "ours": found.mean,
        "ci_low": found.low,
        "ci_high": found.high,
        "evidence": evidence.replace("[+nan, +nan]", "from one trial"),
    }


def compare(claim: int, aucs: pd.DataFrame, published: dict[str, list[float]]) -> list[Comparison]:
    """The comparisons of one of claims 1 to 3 in one setting, each paired over the shared splits."""
    metrics, labels = metrics_by_trial(aucs), list(aucs["label"].unique())

    def excess(title: str, metric: str, first: str, second: str, slack: float = 0.0) -> Comparison:
        found = estimate(metrics.loc[first, metric] - metrics.loc[second, metric], aucs["overlap"].iloc[0])
        column = list(metrics.columns).index(metric)
        paper = published[first][column] - published[second][column] if {first, second} <= set(published) else np.nan
        names = (objective_titles().get(name, f"{name} only") for name in (first, second))
        return Comparison(f"{title}, {' − '.join(names)}", found, paper, slack)

    if claim == 2:
        return [excess(label, f"auc_{label}", "laa", "loa", PUBLISHED_ROUNDING) for label in labels]
    best_min = [excess("Min", "min_auc", "laa", rival) for rival in ["loa", *labels]] if claim == 1 else []
    return [*best_min, excess("Diff", "diff_auc", "loa", "laa")]


def _judge_synthetic(best: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for (angle, tau), own in best.groupby(["angle", "tau"]):
        diffs = own.pivot(index="prior", columns="objective", values="diff_auc")
        even = diffs.index[0]
        for prior, diff in diffs.iloc[1:].iterrows():
            gaps = {
                "Diff, LoA − LaA": diff["loa"] - diff["laa"],
                f"LoA's Diff, growth from {even}": diff["loa"] - diffs.loc[even, "loa"],
            }
            comparisons = [
                Comparison(measure, Estimate(gap, 0, gap - INTEGRATION_ERROR, gap + INTEGRATION_ERROR, 1))
                for measure, gap in gaps.items()
            ]
            yield {
                "claim": 4,
                "setting": f"θ={angle}, τ={tau}, π₂={prior}",
                "data": own["data"].iloc[0],
                **judge(comparisons),
            }


def judge_claims(trials: Mapping[str, pd.DataFrame], plans: Mapping[str, TablePlan]) -> pd.DataFrame:
    records = []
    for name, plan in plans.items():
        common = {"claim": plan.claim, "dataset": plan.dataset}
        if plan.claim and name not in trials:
            evidence = "the data could not be had; the report says why"
            records.append(common | {"setting": name, "verdict": "not run", "evidence": evidence})
        elif plan.claim:
            for setting, own in trials[name].groupby("setting", sort=False):
                place = {"setting": f"{name}, {setting}" if setting else name, "data": own["data"].iloc[0]}
                records.append(common | judge(compare(plan.claim, own, plan.published)) | place)
    records += _judge_synthetic(trials["synthetic"]) if "synthetic" in trials else []
    return pd.DataFrame(records, columns=COLUMNS).sort_values("claim", kind="stable", ignore_index=True)


def lay_out_claims(claims: pd.DataFrame, caption: str) -> Table:
    def signed(value: float) -> str:
        return "" if pd.isna(value) else f"{value:+z.3f}".replace("-", "−")

    def cells(row: Any) -> list[Cell]:
        verdict = [Cell(str(row.claim)), Cell(row.setting), Cell(row.verdict, bold=True)]
        if row.verdict == "not run":
            return [*verdict, Cell("no data" if pd.isna(row.data) else "undefined AUC"), *[Cell("")] * 3]
        interval = "" if pd.isna(row.ci_low) else f"[{signed(row.ci_low)}, {signed(row.ci_high)}]"
        return [
            *verdict,
            *map(Cell, (row.measure, signed(row.paper) or "above 0", signed(row.ours), interval)),
        ]

    families = [claims["claim"], claims["setting"].str.split(",").str[0]]
    blocks = [list(map(cells, own.itertuples())) for _, own in claims.groupby(families, sort=False)]
    remarks = claims.dropna(subset="data").groupby("claim")["data"].unique()
    notes = [f"Claim {claim} is judged on {'; '.join(data)}." for claim, data in remarks.items()]
    header = ["Claim", "Setting", "Verdict", "Deciding comparison", "Paper", "Ours", "Interval"]
    return Table(caption, header, "llllrrr", blocks, notes)


def write_claims(trials: Mapping[str, Path], plans: Mapping[str, TablePlan], outputs: Sequence[Path]) -> None:
    claims = judge_claims({name: pd.read_parquet(path) for name, path in trials.items()}, plans)
    caption = " ".join(["The paper's claims.", *(f"({number}) {text}" for number, text in STATEMENTS.items())])
    write_table(outputs, claims, lay_out_claims(claims, caption))
