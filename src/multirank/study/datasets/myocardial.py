"""Myocardial infarction complications (UCI 579): 111 findings on 1,700 patients, and twelve outcomes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_text
from multirank.study.datasets import uci
from multirank.study.datasets.files import Parsed, checksums_of, reading, subsample
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import Network, Unavailable

OFFICIAL_ROWS = 1_700
ARCHIVE, TABLE = "myocardial+infarction+complications.zip", "MI.data"
FINDINGS = [f"finding_{column}" for column in range(1, 112)]
OUTCOMES = """atrial_fibrillation supraventricular_tachycardia ventricular_tachycardia ventricular_fibrillation av_block
pulmonary_oedema rupture dressler_syndrome chronic_heart_failure relapse angina death""".split()
LABELS = {name: f"{name}>0" for name in OUTCOMES}


def locate(folder: Path) -> list[Path]:
    return uci.first_present(folder, [TABLE, ARCHIVE])


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    """No checksum is published, so the table must have the expected `rows` and `priors` instead."""

    def check(path: Path) -> None:
        try:
            table = parse([path], path, None).table
        except ValueError as error:
            raise Unavailable(f"the file from {source['url']} is not the table: {error}") from None
        priors = {name: round((table[name] > 0).mean(), 2) for name in source["priors"]}
        if (len(table), priors) != (source["rows"], source["priors"]):
            raise Unavailable(f"the table from {source['url']} has other rows or priors than expected")

    uci.download_zip(folder / ARCHIVE, source, network, check)


def manual_route(folder: Path) -> str:
    return uci.route_by_hand(ARCHIVE, 579, folder)


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    with reading(files[0]):
        table = uci.read_rows(uci.content_of(files[0], TABLE), ["id", *FINDINGS, *OUTCOMES]).drop(columns="id")
    return Parsed(subsample(table, max_rows), OFFICIAL_ROWS, "Myocardial infarction", checksums_of(files))


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    findings = rng.poisson(1, (rows, len(FINDINGS)))
    signals = (findings[:, :8] @ rng.normal(0.5, 1, (8, len(OUTCOMES)))).T
    shares = np.linspace(0.1, 0.4, len(OUTCOMES))
    outcomes = [noisy_levels(signal, [1 - share], rng) for signal, share in zip(signals, shares, strict=True)]
    table = pd.concat(
        [pd.DataFrame(findings).mask(rng.random(findings.shape) < 0.05), pd.DataFrame(outcomes).T], axis=1
    )
    write_text(folder / TABLE, table.to_csv(header=False, na_rep="?", float_format="%g", lineterminator="\n"))
