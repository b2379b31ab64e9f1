"""The step that gathers an experiment's cached AUCs."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from multirank.atomic import write_parquet
from multirank.study.settings import Setting


def gather(aucs: Sequence[Path], record: Path, settings: Sequence[Setting], trials: Path) -> None:
    """`trials` gets all that is needed to lay out the table and to draw its figure."""
    facts = json.loads(record.read_text("utf-8"))
    by_setting = dict(iter(pd.concat(map(pd.read_parquet, aucs)).groupby("setting", sort=False)))
    parts = [_placed(by_setting[setting.name], setting, settings) for setting in settings]
    gathered = pd.concat(parts, ignore_index=True).assign(data=facts["remark"], complete=facts["complete"])
    write_parquet(gathered, trials)


def concatenate(parts: Sequence[Path], output: Path) -> None:
    if not parts:
        raise ValueError("None of the suite's data sets can be had")
    write_parquet(pd.concat(map(pd.read_parquet, parts)), output)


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
