from pathlib import Path

from common import logged, paths

from multirank.splits import Split
from multirank.study.suite.steps import Task, run_label_pairs
from multirank.tabular.roles import Roles

params = snakemake.params
with logged(snakemake):
    files = paths([snakemake.input.table, snakemake.input.matrix, snakemake.input.record])
    task = Task.load(*files, Roles(**params.task["roles"]), params.task["labels"], params.task["sample"])
    split = Split("random", 1, params.test_share, params.seed)
    name, model = snakemake.wildcards.name, snakemake.wildcards.model
    run_label_pairs(
        task, name, model, params.candidates, params.min_rows, split, snakemake.threads, Path(snakemake.output.found)
    )
