"""The step that runs one study on generated data."""

from pathlib import Path
from typing import Any

from multirank.atomic import write_parquet
from multirank.rankers import make_ranker
from multirank.study.config import as_values
from multirank.study.synthetic import best, dictatorship, propositions, trained


def simulate(
    table: str, settings: dict[str, Any], params: dict[str, Any], seed: int, threads: int, output: Path
) -> None:
    """`settings` are the arguments of the study's function, and `params` those of the ranker."""
    ranker = make_ranker("lightgbm", **{"n_jobs": threads, "random_state": seed} | as_values(params))
    studies = {
        "synthetic": lambda: best.best_scorers(**settings),
        "synthetic_trained": lambda: trained.over_grid(ranker, **settings),
        "synthetic_size": lambda: trained.at_points(ranker, **settings),
        "synthetic_labels": lambda: trained.by_label_count(ranker, **settings),
        "dictatorship": lambda: dictatorship.disputes_won(ranker, **settings),
        "propositions": lambda: propositions.check_propositions(**settings, seed=seed),
        "partial_orders": propositions.partial_orders,
    }
    write_parquet(studies[table]().assign(data="generated data"), output)
