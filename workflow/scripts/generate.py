from pathlib import Path

from common import logged

from multirank.study.parsing import generate

with logged(snakemake):
    generate(snakemake.wildcards.dataset, Path(snakemake.output.folder), snakemake.params.rows)
