from pathlib import Path

from common import by_stem, logged, paths

from multirank.study.reference import refresh
from multirank.study.report import read_records
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    files = paths([*snakemake.input.tables, *snakemake.input.figures, *snakemake.input.trials])
    records = read_records(by_stem(snakemake.input.records))
    refresh(Path(params.folder), params.part, files, records, table_plans(params.plans))
