from pathlib import Path

from common import logged, paths

from multirank.study.settings import Setting
from multirank.study.suite.steps import Task, run_sweep_check
from multirank.tabular.roles import Roles

params = snakemake.params
with logged(snakemake):
    files = paths([snakemake.input.table, snakemake.input.matrix, snakemake.input.record])
    task = Task.load(*files, Roles(**params.task["roles"]), params.task["labels"], params.task["sample"])
    settings = [Setting(**setting) for setting in params.settings]
    run_sweep_check(
        task, Path(snakemake.input.labels), settings, params.seed, snakemake.threads, Path(snakemake.output.found)
    )
