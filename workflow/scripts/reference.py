from pathlib import Path

from common import by_stem, logged, paths

from multirank.study.reference import refresh

with logged(snakemake):
    refresh(
        Path(snakemake.params.folder),
        paths([*snakemake.input.tables, *snakemake.input.figures]),
        by_stem(snakemake.input.records),
    )
