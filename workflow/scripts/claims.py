from common import by_stem, logged, paths

from multirank.study.claims import write_claims
from multirank.study.table_plan import table_plans

with logged(snakemake):
    write_claims(by_stem(snakemake.input.trials), table_plans(snakemake.params.plans), paths(snakemake.output))
