"""Each claim's verdict in words, computed from the run's own results."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from multirank.reporting.typesetting import Cell, Table, signed
from multirank.study.claims import INTEGRATION_ERROR, LOW_DIFF, STATEMENTS, Judgement, judge_claims, skew_grid
from multirank.study.results import Results

FIGURES = {1: "banking_prior", 2: "mslr_pareto", 3: "paper/helpsteer", 4: "paper/skew"}
SETTINGS_NAMED = 4  # More than this are counted instead.


@dataclass(frozen=True)
class Verdict:
    """`beside` sets the published result beside ours, and `figure` names the figure that shows the claim best."""

    number: int
    statement: str
    verdict: str
    provisional: bool
    sentence: str
    caveats: list[str]
    beside: Table
    figure: str

    def line(self) -> str:
        verdict = self.verdict.upper() + ", provisional" * self.provisional
        return " ".join([f"{self.number}. {self.statement}\n   {verdict}. {self.sentence}", *self.caveats])


def verdicts(results: Results) -> list[Verdict]:
    judgements, found = judge_claims(results.trials, results.plans), []
    for number in dict.fromkeys(each.claim for each in judgements):
        own = [each for each in judgements if each.claim == number]
        run = [each for each in own if each.verdict != "not run"]
        decided = {each.verdict for each in run} - {"inconclusive"}
        verdict = "mixed" if len(decided) > 1 else decided.pop() if decided else "inconclusive" if run else "not run"
        caveats = [*(each.caveat for each in run), *(f"This rests on {each.data}." for each in run if each.provisional)]
        if number == 4:
            sentence, beside = _region(results.trials["synthetic"])
        else:
            sentence, beside = _by_setting(own, results), _beside(run)
            caveats += _mechanism(results) if number == 1 else []
        provisional, caveats = any(each.provisional for each in run), list(dict.fromkeys(filter(None, caveats)))
        found.append(
            Verdict(number, STATEMENTS[number], verdict, provisional, sentence, caveats, beside, FIGURES[number])
        )
    return found


def _by_setting(own: list[Judgement], results: Results) -> str:
    if all(each.verdict == "not run" for each in own):
        return f"It could not be judged: {own[0].why_not_run()}."
    if len(own) > SETTINGS_NAMED:
        counts = ", ".join(
            f"{verdict} in {count}" for verdict, count in Counter(each.verdict for each in own).most_common()
        )
        return f"Of {len(own)} settings: {counts}."
    sentences = [f"{results.plans[each.table].caption}: {each.verdict}." for each in own]
    if own[0].claim == 2 and own[0].verdict == "mixed":
        balance = next(each for each in own[0].comparisons if each.measure.startswith("Min"))
        repeats = ", as in the paper" if balance.found.low > 0 else f" {balance.interval()}"
        sentences.append(
            "In the first, neither objective dominates, "
            f"and LaA's Min minus LoA's is {signed(balance.found.mean)}{repeats}."
        )
    return " ".join(sentences)


def _beside(run: list[Judgement]) -> Table:
    """The first setting's comparisons or, where there are many settings, the range of the one comparison."""
    header = ["Said to be above 0", "Published", "Ours"]
    if len(run) > SETTINGS_NAMED:
        means = [each.comparisons[0].found.mean for each in run]
        row = [run[0].comparisons[0].measure, "above 0", f"{signed(min(means))} to {signed(max(means))}"]
        return Table("", header, "lrr", [[list(map(Cell, row))]], [f"The range over {len(run)} settings."])
    rows = [
        [
            Cell(one.measure),
            Cell(signed(one.paper) or "above 0"),
            Cell(
                signed(one.found.mean),
                "" if pd.isna(one.found.high) else f"{one.found.high - one.found.mean:.3f}".lstrip("0"),
            ),
        ]
        for each in run[:1]
        for one in each.comparisons
    ]
    return Table("", header, "lrr", [rows], [f"For {each.name}, ± a paired 95% interval." for each in run[:1]])


def _mechanism(results: Results) -> list[str]:
    """The paper says that LoA neglects the less skewed label. Which objective does move with the skew?"""
    sentences = []
    if "banking_prior" in results.trials:
        diffs = results.table("banking_prior")[0].groupby("objective")["diff_auc"].agg(["min", "max"])
        loa, laa = (f"{diffs.loc[name, 'min']:.3f} to {diffs.loc[name, 'max']:.3f}" for name in ("loa", "laa"))
        spans = diffs["max"] - diffs["min"]
        sentences.append(
            f"Across the mortgage priors, LoA's Diff runs from {loa} and LaA's from {laa}."
            + " So the mechanism is not the paper's: it is LaA that moves, as it neglects the skewed label."
            * bool(spans["laa"] > 2 * spans["loa"])
        )
    if "banking_loan_prior" in results.trials:
        row = results.table("banking_loan_prior")[0].query("objective == 'laa'").iloc[0]
        sentences.append(
            f"With loan, the harder label, skewed to a prior of {row['setting']}, LaA's Min minus LoA's is "
            f"{signed(row['laa_minus_loa_min_auc'])}."
        )
    return [" ".join(sentences)]


def _region(best: pd.DataFrame) -> tuple[str, Table]:
    grid = skew_grid(best)
    rows = [
        [
            Cell(f"{tau:g}".replace("inf", "∞")),
            *(Cell(f"{own[part].sum()} of {len(own)}") for part in ("grows", "stays_low", "larger")),
        ]
        for tau, own in grid.groupby("tau")
    ]
    both, middle = grid["grows"] & grid["stays_low"], grid["prior"].median()
    sentence = "On generated data, the two parts are nowhere both true."
    if both.any():
        mild = both[grid["prior"] < middle].mean() > both[grid["prior"] >= middle].mean()
        sentence = (
            f"On generated data, both parts are true only where τ is {grid.loc[both, 'tau'].min():g} or more"
            + f", and mostly where π₂ is below {middle:g}" * bool(mild)
            + "."
        )
        sentence = "On generated data, both parts are true everywhere." if both.all() else sentence
    certain = grid[grid["tau"] == float("inf")]
    if len(certain):
        sentence += (
            f" With certain labels, as in Proposition 6.1, LoA's Diff is the larger by more than {INTEGRATION_ERROR} "
            f"at {certain['larger'].sum()} of {len(certain)} skewed points."
        )
    note = f"Published: both are true. Ours: the skewed points at which each is. Low means {LOW_DIFF} or less."
    return sentence, Table("", ["τ", "LoA's grows", "LaA's is low", "LoA's is larger"], "lrrr", [rows], [note])
