from pathlib import Path

from common import logged, paths

from multirank.study.synthetic_tables import write_synthetic_table

with logged(snakemake):
    write_synthetic_table(Path(snakemake.input.trials), paths(snakemake.output))
