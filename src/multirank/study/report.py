"""The page that gives the verdicts, then the tables, the figures and where they came from."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from multirank.reporting.page import write_page
from multirank.reporting.typesetting import to_html
from multirank.study.claims import STATEMENTS, judge_claims, lay_out_claims
from multirank.study.gathering import tabulate
from multirank.study.synthetic_tables import tabulate_synthetic
from multirank.study.table_plan import TablePlan


def write_report(
    trial_files: Mapping[str, Path],
    figures: Mapping[str, Path],
    records: Mapping[str, Path],
    plans: Mapping[str, TablePlan],
    missing: Mapping[str, str],
    config: Mapping[str, Any],
    output: Path,
) -> None:
    trials = {name: pd.read_parquet(path) for name, path in trial_files.items()}
    tables = {
        name: tabulate(own, plans[name]) if name in plans else tabulate_synthetic(name, own)
        for name, own in trials.items()
    }
    claims = [
        {
            "number": number,
            "statement": STATEMENTS[number],
            "counts": own["verdict"].value_counts().to_dict(),
            "data": "; ".join(own["data"].dropna().unique()),
            "settings": len(own),
            "table": to_html(lay_out_claims(own, "")),
        }
        for number, own in judge_claims(trials, plans).groupby("claim")
    ]
    write_page(
        output,
        "report.jinja",
        claims=claims,
        tables={name: to_html(table) for name, (_, table) in tables.items()},
        figures=figures,
        records={name: json.loads(path.read_text("utf-8")) for name, path in records.items()},
        missing=missing,
        config=yaml.safe_dump(dict(config), sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
