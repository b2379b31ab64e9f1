from pathlib import Path

from common import by_stem, logged

from multirank.study.report import write_report
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    write_report(
        by_stem(snakemake.input.trials),
        by_stem(snakemake.input.figures),
        by_stem(snakemake.input.records),
        table_plans(params.plans),
        params.missing,
        params.config,
        Path(snakemake.output.page),
    )
