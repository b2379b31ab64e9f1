from pathlib import Path

from common import logged

from multirank.study.settings import Setting
from multirank.study.training import train
from multirank.tabular.roles import Roles

params = snakemake.params
with logged(snakemake):
    train(
        Path(snakemake.input.table),
        Path(snakemake.input.matrix),
        Path(snakemake.input.labels),
        Roles(**params.roles),
        [Setting(**setting) for setting in params.settings],
        params.methods,
        params.shuffle,
        params.seed,
        snakemake.threads,
        Path(snakemake.output.aucs),
    )
