from common import by_stem, logged, paths

from multirank.reporting.style import Style
from multirank.study.figures.drawing import write_figures
from multirank.study.results import Results
from multirank.study.table_plan import table_plans

params = snakemake.params
with logged(snakemake):
    results = Results(by_stem(snakemake.input.trials), table_plans(params.plans))
    write_figures(results, paths(snakemake.output), Style(**params.style))
