from common import by_stem, logged, paths

from multirank.study.results import Results
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    results = Results(by_stem(snakemake.input.trials), table_plans(params.plans))
    results.write_tables(paths(snakemake.output), params.width)
