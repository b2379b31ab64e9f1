"""Open a saved model."""

from pathlib import Path
from typing import Any

from multirank.model_file import read_model
from multirank.rankers import ranker_from_dict


def load(path: str | Path) -> Any:
    """The ranker that `save` wrote, or the model from `multirank fit`, whose `predict` takes a raw table."""
    document = read_model(path)
    try:
        if "encoder" not in document:
            return ranker_from_dict(document["ranker"])
        from multirank.tabular.model import TableModel

        return TableModel.from_dict(document)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: its contents are incomplete ({error!r})") from None
