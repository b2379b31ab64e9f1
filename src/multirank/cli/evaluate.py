"""`multirank evaluate`: how well a model, or a column of scores, ranks a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from multirank.cli.options import INPUT_FILE, header_option, labels_option, names, row_options


@click.command()
@click.argument("paths", metavar="[MODEL] FILE", nargs=-1, required=True, type=INPUT_FILE)
@click.option("--score", metavar="COLUMN", help="Evaluate this column instead of a model.")
@click.option("--baseline", metavar="COLUMN", help="Also compare with these scores, in pairs.")
@click.option(
    "--metrics", metavar="NAMES", multiple=True, default=["auc"], callback=names, help="auc, ndcg@K, precision@K."
)
@labels_option(required=False)
@row_options
@header_option
def evaluate(
    paths: tuple[Path, ...], score: str | None, metrics: list[str], header: bool | None, **columns: Any
) -> None:
    """Print each label's AUC, or other metrics, with 95% intervals.

    A model from `multirank fit` remembers its labels, group, weight and cluster; options replace them.

    \b
    Examples:
      multirank evaluate shop.model later.csv --baseline live --metrics auc,ndcg@10
      multirank evaluate later.csv --score live --labels 'bought,rating>=4'
    """
    from multirank.cli.scoring import open_model
    from multirank.cli.table_input import read_for_model
    from multirank.measures.inference import compare_rows, evaluate_rows
    from multirank.reporting.tables import lay_out_metrics
    from multirank.reporting.typesetting import to_text
    from multirank.tabular.roles import Roles, row_scores

    if len(paths) != (1 if score else 2):
        raise ValueError("Give either MODEL and FILE, or FILE and --score")
    model, has_header = (None, header) if score else open_model(paths[0], header)
    remembered = getattr(model, "roles", None) or Roles(
        [name for name in getattr(model, "label_names_", []) if isinstance(name, str)]
    )
    roles = replace(
        remembered, **{"time": None, "baseline": None} | {role: given for role, given in columns.items() if given}
    )
    if not roles.labels:
        raise ValueError("Give --labels")
    features, known = (list(model.feature_names_in_), model.encoder_.conventions_) if model else ([], [])
    table = read_for_model(paths[-1], has_header, roles, features, known)
    rows, scores = roles.rows(table), model.predict(table) if model else row_scores(table, score)
    caption = f"{paths[-1].name}, {len(rows):,} rows"
    click.echo(to_text(lay_out_metrics(evaluate_rows(rows, scores, metrics=metrics), metrics, caption)))
    if rows.baseline is not None:
        differences = compare_rows(rows, scores, rows.baseline, metrics=metrics)
        click.echo(
            to_text(lay_out_metrics(differences, metrics, f"The difference from the baseline {roles.baseline!r}"))
        )
