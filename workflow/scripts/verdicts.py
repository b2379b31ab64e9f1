from pathlib import Path

from common import logged

with logged(snakemake):
    print(Path(snakemake.input.summary).read_text("utf-8"), end="")
