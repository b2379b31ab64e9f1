from pathlib import Path

from common import logged, paths

from multirank.splits import Split
from multirank.study.suite.steps import Task, run_task
from multirank.tabular.roles import Roles

params = snakemake.params
with logged(snakemake):
    files = paths([snakemake.input.table, snakemake.input.matrix, snakemake.input.record])
    task = Task.load(*files, Roles(**params.task["roles"]), params.task["labels"], params.task["sample"])
    split = Split(trials=params.trials, seed=int(snakemake.wildcards.seed))
    run_task(task, snakemake.wildcards.task, split, snakemake.threads, Path(snakemake.output.found))
