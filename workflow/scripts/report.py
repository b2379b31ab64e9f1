from pathlib import Path

from common import by_stem, logged, paths

from multirank.study.report import read_records, write_report
from multirank.study.results import Results
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    results = Results(by_stem(snakemake.input.trials), table_plans(params.plans))
    records = read_records(by_stem(snakemake.input.records))
    write_report(
        results,
        paths(snakemake.input.figures),
        records,
        params.missing,
        params.config,
        Path(snakemake.output.page),
        Path(snakemake.output.summary),
    )
