from pathlib import Path

from common import by_stem, logged, paths

from multirank.study.reference import verify
from multirank.study.report import read_records
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    records = read_records(by_stem(snakemake.input.records))
    verify(Path(params.folder), paths(snakemake.input.tables), records, table_plans(params.plans))
