from pathlib import Path

from common import by_stem, logged, paths

from multirank.study.reference import verify
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    verify(
        Path(params.folder), paths(snakemake.input.tables), by_stem(snakemake.input.records), table_plans(params.plans)
    )
