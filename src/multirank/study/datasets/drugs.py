"""Drug Consumption (UCI 373): twelve traits of 1,885 people, and how lately each used 19 substances."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_text
from multirank.study.datasets import uci
from multirank.study.datasets.files import Parsed, checksums_of, reading, subsample
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import Network

OFFICIAL_ROWS = 1_885
ARCHIVE, TABLE = "drug+consumption+quantified.zip", "drug_consumption.data"
TRAITS = """age gender education country ethnicity neuroticism extraversion openness agreeableness conscientiousness
impulsiveness sensation_seeking""".split()
SUBSTANCES = """alcohol amphetamines amyl_nitrite benzodiazepines caffeine cannabis chocolate cocaine crack ecstasy
heroin ketamine legal_highs lsd methadone mushrooms nicotine semeron volatile_substances""".split()
LABELS = {name: f"{name}>=3" for name in SUBSTANCES}  # CL3 is "used in the last year".


def locate(folder: Path) -> list[Path]:
    return uci.first_present(folder, [TABLE, ARCHIVE])


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    uci.download_zip(folder / ARCHIVE, source, network)


def manual_route(folder: Path) -> str:
    return uci.route_by_hand(ARCHIVE, 373, folder)


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    with reading(files[0]):
        table = uci.read_rows(uci.content_of(files[0], TABLE).replace(b"CL", b""), ["id", *TRAITS, *SUBSTANCES])
    return Parsed(subsample(table.drop(columns="id"), max_rows), OFFICIAL_ROWS, "Drug Consumption", checksums_of(files))


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    traits = rng.normal(size=(rows, len(TRAITS))).round(3)
    signals = (traits @ rng.normal(0.5, 1, (len(TRAITS), len(SUBSTANCES)))).T
    shares = np.linspace(0.02, 0.5, len(SUBSTANCES))
    uses = [
        [f"CL{3 * level}" for level in noisy_levels(signal, [1 - share], rng)]
        for signal, share in zip(signals, shares, strict=True)
    ]
    table = pd.concat([pd.DataFrame(traits), pd.DataFrame(uses).T], axis=1)
    write_text(folder / TABLE, table.to_csv(header=False, lineterminator="\n"))
