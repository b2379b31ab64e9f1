from pathlib import Path

from common import logged

from multirank.reporting.style import Style
from multirank.study.replot import rewrite

params = snakemake.params
with logged(snakemake):
    rewrite(Path(params.snapshot), Style(**params.style), Path(params.folder))
