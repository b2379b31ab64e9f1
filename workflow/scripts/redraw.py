from pathlib import Path

from common import logged

from multirank.reporting.style import Style
from multirank.study.replot import redraw

params = snakemake.params
with logged(snakemake):
    redraw(
        Path(params.snapshot), Style(**params.style), int(snakemake.wildcards.share), params.shares, Path(params.folder)
    )
