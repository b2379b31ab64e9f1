from pathlib import Path

from common import logged

from multirank.study.datasets.transfer import Network
from multirank.study.parsing import fetch

params = snakemake.params
with logged(snakemake):
    network = Network(**params.network)
    fetch(snakemake.wildcards.dataset, Path(params.folder), params.source, network, Path(snakemake.output.outcome))
