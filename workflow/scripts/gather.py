from pathlib import Path

from common import logged, paths

from multirank.study.gathering import gather
from multirank.study.results import Results
from multirank.study.settings import Setting
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    trials, settings = Path(snakemake.output.trials), [Setting(**setting) for setting in params.settings]
    gather(paths(snakemake.input.aucs), Path(snakemake.input.record), settings, trials)
    tables = [path for path in paths(snakemake.output) if path != trials]
    Results({trials.stem: trials}, table_plans(params.plans)).write_tables(tables, params.width)
