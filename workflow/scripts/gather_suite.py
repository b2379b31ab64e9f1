from pathlib import Path

from common import logged, paths

from multirank.study.gathering import concatenate

with logged(snakemake):
    concatenate(paths(snakemake.input.parts), Path(snakemake.output.trials))
