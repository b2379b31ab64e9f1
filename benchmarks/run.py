"""Print the table of docs/performance.md. Run nothing else meanwhile."""

import warnings
from pathlib import Path

import click
import commands
import decisions
import fits
import intervals
import kernels

PARTS = {
    part.__name__: part
    for part in (
        fits.against_pointwise,
        fits.against_pairwise,
        fits.at_defaults,
        fits.linear,
        fits.maxmin,
        kernels.metrics,
        kernels.growth,
        commands.start_up,
        commands.score,
        commands.fit,
        decisions.front,
        decisions.guard,
        decisions.serve,
        decisions.torch_loss,
        commands.workflow,
        intervals.coverage,
    )
}


@click.command(help=__doc__)
@click.argument("data_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data_dir: Path, parts: tuple[str, ...]) -> None:
    warnings.simplefilter("ignore")
    print("| Work | Target | Ratio | Detail |\n|---|---|---|---|")
    for name in parts or PARTS:
        PARTS[name](data_dir)


if __name__ == "__main__":
    main()
