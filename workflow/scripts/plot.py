from pathlib import Path

from common import logged, paths

from multirank.reporting.style import Style
from multirank.study.figures.experiments import plot_experiment
from multirank.study.table_plan import TablePlan

params = snakemake.params
with logged(snakemake):
    plot_experiment(
        Path(snakemake.input.trials), TablePlan(**params.plan), Style(**params.style), paths(snakemake.output)
    )
