"""What a table of the study shows. This is apart from the plan, so that writing a table loads no ranker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class TablePlan:
    """`kind` is plain, sweep, ablation or pareto. Each of `jobs` trains some methods of the experiment."""

    experiment: str
    dataset: str
    kind: str
    jobs: list[str]
    caption: str
    titles: dict[str, str]
    claim: int | None = None
    published: dict[str, list[float]] = field(default_factory=dict)
    from_trees: bool = False
    caveat: str = ""


def table_plans(fields: Mapping[str, Mapping[str, Any]]) -> dict[str, TablePlan]:
    return {name: TablePlan(**own) for name, own in fields.items()}
