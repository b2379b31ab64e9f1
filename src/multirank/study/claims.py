"""Judge each of the paper's claims, in each setting, from the run's own AUCs.

A claim is a list of differences that it says are above 0. It holds if all are shown to be, and is reversed if the
opposite is shown. It is mixed if only some are shown to be below 0, and is otherwise inconclusive.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.typesetting import Cell, Table, signed
from multirank.selection.summary import Estimate, estimate, metrics_by_trial
from multirank.study.table_plan import TablePlan

STATEMENTS = {
    1: "Banking: LaA has the best Min of the four, and a smaller Diff than LoA.",
    2: "MSLR: LaA Pareto-dominates LoA.",
    3: "HelpSteer: LoA's Diff exceeds LaA's in every setting.",
    4: "Synthetic: as label 2 grows more skewed, LoA's Diff grows and LaA's stays low.",
}
PUBLISHED_ROUNDING = 0.005  # The paper's MSLR table has two decimals, and calls 0.73 against 0.73 no worse.
INTEGRATION_ERROR = 0.002  # Population AUCs have no sampling error; this bounds the lattice's.
LOW_DIFF = 0.05  # The paper's tables show LaA with about this Diff.


@dataclass(frozen=True)
class Comparison:
    """`slack` is how far below 0 the interval may reach, where the claim only says "no worse".

    A "needed" comparison can spoil a claim, but does not speak for it. A "shown" one plays no part.
    """

    measure: str
    found: Estimate
    paper: float = np.nan
    slack: float = 0.0
    role: str = "claimed"

    def interval(self) -> str:
        return "" if np.isnan(self.found.low) else f"[{signed(self.found.low)}, {signed(self.found.high)}]"


@dataclass(frozen=True)
class Judgement:
    """One claim in one setting. It is `provisional` if it rests on a sample or a stand-in of a data set."""

    claim: int
    table: str
    setting: str
    comparisons: list[Comparison]
    dataset: str = ""
    data: str = ""
    provisional: bool = False
    caveat: str = ""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.table, self.setting]))

    @property
    def verdict(self) -> str:
        judged = [each for each in self.comparisons if each.role != "shown"]
        if not judged or any(each.found.trials == 0 for each in judged):
            return "not run"
        claimed = [each for each in judged if each.role == "claimed"]
        if any(each.found.low > 0 for each in claimed) and all(each.found.low > -each.slack for each in judged):
            return "holds"
        if any(each.found.high < 0 for each in claimed) and all(each.found.high < each.slack for each in claimed):
            return "reversed"
        return "mixed" if any(each.found.high < 0 for each in judged) else "inconclusive"

    def record(self) -> dict[str, Any]:
        """A row of claims.csv, with the comparison that is least in the claim's favour, and all in `evidence`."""
        defined = [each for each in self.comparisons if each.found.trials]
        evidence = "; ".join(f"{each.measure}: {signed(each.found.mean)} {each.interval()}" for each in defined)
        judged = [each for each in defined if each.role != "shown"]
        weakest = min(judged, key=lambda each: each.found.mean + each.slack, default=Comparison("", estimate([], 0)))
        return {
            "claim": self.claim,
            "setting": self.name,
            "verdict": self.verdict,
            "provisional": self.provisional,
            "measure": weakest.measure,
            "paper": weakest.paper,
            "ours": weakest.found.mean,
            "ci_low": weakest.found.low,
            "ci_high": weakest.found.high,
            "evidence": evidence or self.why_not_run(),
            "dataset": self.dataset,
            "data": self.data,
            "caveat": self.caveat,
        }

    def why_not_run(self) -> str:
        return "an AUC is undefined in every trial" if self.data else "no data"


def judge_claims(trials: Mapping[str, pd.DataFrame], plans: Mapping[str, TablePlan]) -> list[Judgement]:
    found, seen = [], set()
    for name, plan in plans.items():
        if plan.claim and name not in trials:
            found.append(Judgement(plan.claim, name, "", [], plan.dataset))
        elif plan.claim:
            for setting, own in trials[name].groupby("setting", sort=False):
                # A sweep may repeat a setting of another table, which must not count twice.
                if (key := (plan.claim, plan.dataset, plan.from_trees, setting or name)) not in seen:
                    seen.add(key)
                    facts = own["data"].iloc[0], not own["complete"].iloc[0], plan.caveat
                    comparisons = compare(plan.claim, own, plan.published)
                    found.append(Judgement(plan.claim, name, str(setting), comparisons, plan.dataset, *facts))
    if "synthetic" in trials:
        found += _judge_synthetic(trials["synthetic"])
    return sorted(found, key=lambda judgement: judgement.claim)


def compare(claim: int, aucs: pd.DataFrame, published: Mapping[str, list[float]]) -> list[Comparison]:
    """The comparisons of one of claims 1 to 3 in one setting, each paired over the shared splits."""
    metrics, labels = metrics_by_trial(aucs), list(aucs["label"].unique())

    def excess(title: str, metric: str, first: str, second: str, **terms: Any) -> Comparison:
        found = estimate(metrics.loc[first, metric] - metrics.loc[second, metric], aucs["overlap"].iloc[0])
        column = list(metrics.columns).index(metric)
        paper = published[first][column] - published[second][column] if {first, second} <= set(published) else np.nan
        names = (objective_titles().get(name, f"{name} only") for name in (first, second))
        return Comparison(f"{title}, {' − '.join(names)}", found, paper, **terms)

    role = "shown" if claim == 2 else "claimed"
    balance = [excess("Min", "min_auc", "laa", "loa", role=role), excess("Diff", "diff_auc", "loa", "laa", role=role)]
    if claim == 2:
        return [*(excess(label, f"auc_{label}", "laa", "loa", slack=PUBLISHED_ROUNDING) for label in labels), *balance]
    alone = [label for label in labels if label in metrics.index]
    return (
        [*balance, *(excess("Min", "min_auc", "laa", label, role="needed") for label in alone)]
        if claim == 1
        else balance[1:]
    )


def skew_grid(best: pd.DataFrame) -> pd.DataFrame:
    """For each skewed point of the generated grid: both Diffs, and whether each part of claim 4 is true there."""
    diffs = best.pivot(index=["angle", "tau", "prior"], columns="objective", values="diff_auc").reset_index()
    diffs["growth"] = diffs["loa"] - diffs.groupby(["angle", "tau"])["loa"].transform("first")
    diffs = diffs[diffs["prior"] > diffs["prior"].min()]
    larger = diffs["loa"] > diffs["laa"] + INTEGRATION_ERROR
    return diffs.assign(grows=diffs["growth"] > INTEGRATION_ERROR, stays_low=diffs["laa"] <= LOW_DIFF, larger=larger)


def _judge_synthetic(best: pd.DataFrame) -> Iterator[Judgement]:
    """One verdict for each curve of Diff against skew, on the two things that the claim says of it."""
    for (angle, tau), curve in skew_grid(best).groupby(["angle", "tau"]):
        gaps = {
            f"Growth of LoA's Diff, to π₂ = {curve['prior'].iloc[-1]}": curve["growth"].iloc[-1],
            f"{LOW_DIFF} − LaA's largest Diff": LOW_DIFF - curve["laa"].max(),
        }
        comparisons = [
            Comparison(measure, Estimate(gap, 0, gap - INTEGRATION_ERROR, gap + INTEGRATION_ERROR, 1))
            for measure, gap in gaps.items()
        ]
        yield Judgement(4, "", f"θ={angle}, τ={tau:g}".replace("inf", "∞"), comparisons, data=best["data"].iloc[0])


def lay_out_claims(judgements: list[Judgement]) -> Table:
    """A block for each setting, and a row for each comparison."""
    blocks = []
    for each in judgements:
        verdict = each.verdict + "†" * (each.provisional and each.verdict != "not run")
        heads = [Cell(str(each.claim)), Cell(each.name + "*" * bool(each.caveat)), Cell(verdict, bold=True)]
        rows = [
            [
                one.measure + " (not judged)" * (one.role == "shown"),
                signed(one.paper),
                signed(one.found.mean),
                one.interval(),
            ]
            for one in each.comparisons
            if one.found.trials
        ] or [[each.why_not_run(), "", "", ""]]
        blocks.append([[*(heads if at == 0 else [Cell("")] * 3), *map(Cell, row)] for at, row in enumerate(rows)])
    notes = dict.fromkeys(
        note
        for each in judgements
        for note, applies in {
            f"Claim {each.claim} is judged on {each.data}.": each.data,
            f"* {each.caveat}": each.caveat,
            "† Provisional, as it does not rest on the whole data set.": each.provisional,
        }.items()
        if applies
    )
    claimed = sorted({each.claim for each in judgements})
    caption = " ".join(["The paper's claims.", *(f"({number}) {STATEMENTS[number]}" for number in claimed)])
    header = ["Claim", "Setting", "Verdict", "Said to be above 0", "Paper", "Ours", "95% interval"]
    return Table(caption, header, "llllrrr", blocks, sorted(notes, key=lambda note: not note[0].isalpha()))
