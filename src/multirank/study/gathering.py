"""The step that gathers an experiment's cached AUCs into one table."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from multirank.atomic import atomic_path
from multirank.reporting.table_files import write_table
from multirank.reporting.tables import lay_out
from multirank.reporting.typesetting import Table
from multirank.selection.summary import summarise
from multirank.study.settings import Setting
from multirank.study.table_plan import TablePlan


def gather(
    aucs: Sequence[Path],
    record: Path,
    settings: Sequence[Setting],
    plan: TablePlan,
    trials: Path,
    tables: Sequence[Path],
) -> None:
    """`trials` gets all that is needed to lay out the table and draw its figure again."""
    facts = json.loads(record.read_text("utf-8"))
    by_setting = dict(iter(pd.concat(map(pd.read_parquet, aucs)).groupby("setting", sort=False)))
    parts = [_placed(by_setting[setting.name], setting, settings) for setting in settings]
    gathered = pd.concat(parts, ignore_index=True).assign(data=facts["remark"], complete=facts["complete"])
    with atomic_path(trials) as scratch:
        gathered.to_parquet(scratch)
    write_table(tables, *tabulate(gathered, plan))


def tabulate(trials: pd.DataFrame, plan: TablePlan) -> tuple[pd.DataFrame, Table]:
    numbers = summarise(trials, rivals=["laa", "loa"] if plan.kind == "ablation" else [])
    numbers = numbers.assign(data=trials["data"].iloc[0])
    if plan.published:
        metrics = [f"published_{metric}" for metric in [*numbers.filter(regex="^auc_"), "diff_auc", "min_auc"]]
        numbers = numbers.join(pd.DataFrame.from_dict(plan.published, "index", columns=metrics), on="objective")
    return numbers, lay_out(numbers, plan.caption, {"setting": "Setting"} if "setting" in numbers else {}, plan.titles)


def _placed(aucs: pd.DataFrame, setting: Setting, settings: Sequence[Setting]) -> pd.DataFrame:
    """With the setting's place in a sweep's figure: `x` along the first swept key, in the `panel` of the others."""
    if not setting.swept:
        return aucs
    (key, value), *others = setting.swept.items()
    second = list(setting.labels)[-1]
    panel = ", ".join(f"{name}={each}" for name, each in others)
    if key == "second_label":
        x, title, panel = aucs["prior"].iloc[-1], f"Prior, {second}", second
    elif key == "train_rows":
        x, title = aucs["train_rows"].mean(), "Training rows"
    elif key == "train_prior":
        skewed = next((name for name, rule in setting.labels.items() if rule == setting.prior_of), setting.prior_of)
        x, title = value, f"Training prior, {skewed}"
    else:
        is_number = all(type(each.swept[key]) in (int, float) for each in settings)
        x, title = value if is_number else str(value), key
    return aucs.assign(x=x, x_title=title, panel=panel)
