"""Step: the page that gives the verdicts, then the tables, the figures and where they came from."""

import json

import pandas as pd
import yaml

from multirank.study.claims import STATEMENTS, lay_out_claims
from multirank.study.job import Job
from multirank.study.page import write_page
from multirank.study.typesetting import to_html


def run(job: Job) -> None:
    def inputs(suffix: str) -> dict:
        return {path.stem: path for path in job.inputs if path.suffix == suffix}

    claims = [
        {
            "number": number,
            "statement": STATEMENTS[number],
            "counts": own["verdict"].value_counts().to_dict(),
            "data": "; ".join(own["data"].dropna().unique()),
            "settings": len(own),
            "table": to_html(lay_out_claims(own, "")),
        }
        for number, own in pd.read_parquet(inputs(".parquet")["claims"]).groupby("claim")
    ]
    write_page(
        job.outputs[0],
        "report.jinja",
        claims=claims,
        tables={name: path.read_text("utf-8") for name, path in inputs(".html").items()},
        figures=inputs(".png"),
        records={name: json.loads(path.read_text("utf-8")) for name, path in inputs(".json").items()},
        missing=job.settings["missing"],
        code=job.settings["code"],
        config=yaml.safe_dump(job.settings["config"], sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
