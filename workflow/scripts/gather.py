from pathlib import Path

from common import logged, paths

from multirank.study.gathering import gather
from multirank.study.settings import Setting
from multirank.study.table_plan import TablePlan

params = snakemake.params
with logged(snakemake):
    gather(
        paths(snakemake.input.aucs),
        Path(snakemake.input.record),
        [Setting(**setting) for setting in params.settings],
        TablePlan(**params.plan),
        Path(snakemake.output.trials),
        paths([snakemake.output.csv, snakemake.output.tex]),
    )
