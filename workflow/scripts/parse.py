from pathlib import Path

from common import logged, paths

from multirank.study.parsing import parse

params = snakemake.params
with logged(snakemake):
    outputs = {name: Path(path) for name, path in snakemake.output.items()}
    parse(
        params.name,
        paths(snakemake.input.files),
        params.max_rows,
        params.keep,
        params.header,
        params.official_sha256,
        **outputs,
    )
