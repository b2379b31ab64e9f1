"""Open a saved model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from multirank.rankers import ranker_class
from multirank.rankers.migration import from_version_1
from multirank.rankers.model_file import read_model, write_model
from multirank.tabular.roles import Roles


@dataclass
class TableModel:
    """What `multirank fit` saves: a ranker, whose attributes it passes on, and the roles of its file's columns."""

    ranker: Any
    roles: Roles | None  # Format version 1 did not keep them.
    had_header: bool = True

    def __getattr__(self, name: str) -> Any:
        if name == "ranker":  # Not yet set, as while copying.
            raise AttributeError(name)
        return getattr(self.ranker, name)

    def save(self, path: str | Path) -> None:
        write_model(
            path,
            {
                "ranker": self.ranker.to_dict(),
                "roles": self.roles and asdict(self.roles),
                "had_header": self.had_header,
            },
        )


def load(path: str | Path) -> Any:
    """Open the model that a ranker's `save`, or `multirank fit`, wrote in this release or an earlier one.

    Parameters
    ----------
    path : the file. If it is damaged or of a newer format, a ValueError says so.

    Examples
    --------
    >>> from multirank import LinearRanker
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     LinearRanker().fit([[0], [1]], [0, 1]).save(f"{folder}/example.model")
    ...     load(f"{folder}/example.model").predict([[0]]).tolist()
    [0.0]
    """
    document = read_model(path)
    try:
        if document["version"] == 1:
            document = from_version_1(document)
        ranker = ranker_class(document["ranker"]["model"]).from_dict(document["ranker"])
        if "roles" not in document:
            return ranker
        return TableModel(ranker, document["roles"] and Roles(**document["roles"]), document["had_header"])
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: its contents are incomplete ({error!r})") from None
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
