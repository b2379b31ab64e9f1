from common import by_stem, logged, paths

from multirank.reporting.style import Style
from multirank.study.figures.synthetic import plot_synthetic

with logged(snakemake):
    plot_synthetic(by_stem(snakemake.input.trials), Style(**snakemake.params.style), paths(snakemake.output.figures))
