from pathlib import Path

from common import logged

from multirank.study.synthetic.studies import simulate

params = snakemake.params
with logged(snakemake):
    simulate(
        snakemake.wildcards.study,
        params.settings,
        params.ranker,
        params.seed,
        snakemake.threads,
        Path(snakemake.output.trials),
    )
