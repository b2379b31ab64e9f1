from pathlib import Path

from common import logged

from multirank.splits import Split
from multirank.study.binarising import binarise
from multirank.tabular.roles import Roles

params = snakemake.params
with logged(snakemake):
    binarise(
        Path(snakemake.input.table),
        Path(snakemake.input.record),
        Roles(**params.roles),
        Split(**params.split),
        params.by,
        params.check_leaks,
        Path(snakemake.output.labels),
    )
