"""Keep a snapshot of a run's tables and figures, and check a later run against it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_bytes, write_text
from multirank.study.results import Results
from multirank.study.table_plan import TablePlan, table_plans

MANIFEST = "data.json"
TOLERANCE = 0.002
TRAINED_STUDIES = ["synthetic_trained", "synthetic_size", "synthetic_labels", "dictatorship"]


def refresh(
    folder: Path, part: str, files: Sequence[Path], records: Mapping[str, Any], plans: Mapping[str, TablePlan]
) -> None:
    """Replace one `part` of the snapshot with copies of these tables, figures and per-trial results."""
    copies = {f"{path.parent.name}/{path.name}": path for path in files}
    for name, path in copies.items():
        write_bytes(folder / name, path.read_bytes())
    manifest = _manifest(folder) if (folder / MANIFEST).exists() else {"data": {}, "plans": {}, "files": {}}
    for name in set(manifest["files"].get(part, [])) - set(copies):
        (folder / name).unlink(missing_ok=True)
    manifest["data"] |= records
    manifest["plans"] = {name: asdict(plan) for name, plan in plans.items()} or manifest["plans"]
    manifest["files"][part] = list(copies)
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def open_snapshot(folder: Path) -> tuple[Results, dict[str, Any], list[str]]:
    """Its results, the records of its data sets, and the paths of its figures within it."""
    manifest = _manifest(folder)
    files = [name for part in manifest["files"].values() for name in part]
    trials = {Path(name).stem: folder / name for name in files if name.endswith(".parquet")}
    return (
        Results(trials, table_plans(manifest["plans"])),
        manifest["data"],
        [name for name in files if name.endswith(".png")],
    )


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
    if isinstance(manifest["files"], list):  # An earlier release kept no parts and no plans.
        manifest |= {"files": {"paper": manifest["files"]}, "plans": {}}
    return manifest


def verify(folder: Path, tables: Sequence[Path], records: Mapping[str, Any], plans: Mapping[str, TablePlan]) -> None:
    datasets = {name: plan.dataset for name, plan in plans.items()}
    boosted = [*(name for name, plan in plans.items() if plan.from_trees), *TRAINED_STUDIES]
    known = _manifest(folder)["data"]
    same = [name for name, record in records.items() if known.get(name, {}).get("digest") == record["digest"]]
    faults, compared = [], 0
    for path in tables:
        snapshot = folder / path.parent.name / path.name
        if not snapshot.exists() or datasets.get(path.stem) not in (None, *same):
            print(f"{path.stem}: skipped, as the reference has no such table from the same data")
            continue
        fresh, stored = pd.read_csv(path), pd.read_csv(snapshot)
        if path.stem == "claims":
            fresh, stored = (comparable_claims(table, same, boosted) for table in (fresh, stored))
        fault = difference(fresh, stored, path.stem in boosted)
        print(f"{path.stem}: {fault or 'agrees'}")
        faults += [path.stem] * bool(fault)
        compared += 1
    if faults or not compared:
        raise ValueError(
            f"These tables differ from the reference: {', '.join(faults)}" if faults else "Nothing to compare"
        )
    print(f"{compared} tables agree with the reference: within {TOLERANCE} or, for trees, within its intervals")


def comparable_claims(claims: pd.DataFrame, datasets: list[str], boosted: list[str]) -> pd.DataFrame:
    same_data = claims["dataset"].isna() | claims["dataset"].isin(datasets)
    from_trees = claims["setting"].str.extract(r"([\w-]+)")[0].isin(boosted)
    # The evidence spells out numbers that have their own columns.
    return claims[same_data & ~from_trees].drop(columns="evidence")


def difference(fresh: pd.DataFrame, stored: pd.DataFrame, boosted: bool) -> str:
    """Another processor's last digit can turn a tree's split, and on few rows all later trees with it."""
    if not set(stored.columns) <= set(fresh.columns) or len(fresh) != len(stored):
        return "the rows or columns differ"
    for column in stored.columns:
        if column == "clearly_best" or (boosted and column.startswith(("se_", "ci_", "pooled_"))):
            continue
        ours, theirs = fresh[column].to_numpy(), stored[column].to_numpy()
        if ours.dtype.kind in "if" and theirs.dtype.kind in "if":
            equal = np.isclose(ours, theirs, rtol=0, atol=TOLERANCE, equal_nan=True)
            if boosted and f"ci_low_{column}" in stored:
                equal |= (stored[f"ci_low_{column}"].to_numpy() <= ours) & (
                    ours <= stored[f"ci_high_{column}"].to_numpy()
                )
        else:
            equal = ours.astype(str) == theirs.astype(str)
        if not equal.all():
            row = equal.argmin()
            return f"{column} is {ours[row]} in row {row + 1}, but {theirs[row]} in the reference"
    return ""
