"""Free text as TF-IDF, reduced to a few dense features for trees."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from multirank.tabular.cells import category_codes

MAX_WORDS = 10_000
MAX_COMPONENTS = 64
# Chinese and Japanese have no blanks between words, so there each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")


@dataclass
class Words:
    """Sublinear TF-IDF of the words that most rows hold, with rows of unit length."""

    kind: ClassVar[str] = "text"
    vocabulary: list[str]
    idf: list[float]
    components: list[list[float]]

    @classmethod
    def fit(cls, column: pd.Series, reduce: bool) -> tuple[Self | None, Any]:
        """The coding, or None if there are no words, and its features for these rows."""
        from sklearn.utils.extmath import randomized_svd

        counts, words = _count(column, None)
        if not words:
            return None, []
        holders = np.bincount(counts.indices, minlength=len(words))
        kept = np.sort(np.argsort(-holders, kind="stable")[: min(MAX_WORDS, np.count_nonzero(holders))])
        idf = 1 + np.log((1 + len(column)) / (1 + holders[kept]))
        fitted = cls([words[word] for word in kept], idf.tolist(), [])
        weights = fitted._weigh(counts[:, kept])
        if reduce:
            _, strengths, components = randomized_svd(weights, MAX_COMPONENTS, n_iter=4, random_state=0)
            # Directions past the rank are noise, and six places make the model file a third of the size.
            fitted.components = components[strengths > 1e-6 * strengths[0]].round(6).tolist()
        return fitted, fitted._reduce(weights)

    def feature_names(self, name: str) -> list[str]:
        """Of the dense features."""
        return [f"{name}_topic_{number}" for number in range(1, len(self.components) + 1)]

    def encode(self, column: pd.Series) -> Any:
        """A list of dense features or, with no `components`, one sparse matrix."""
        return self._reduce(self._weigh(_count(column, self.vocabulary)[0]))

    def _weigh(self, counts: Any) -> Any:
        from sklearn.preprocessing import normalize

        counts.sort_indices()
        counts.data = (1 + np.log(counts.data)) * np.array(self.idf)[counts.indices]
        return normalize(counts, copy=False)

    def _reduce(self, weights: Any) -> Any:
        return list((weights @ np.array(self.components).T).T) if self.components else weights


def _count(column: pd.Series, vocabulary: list[str] | None) -> tuple[Any, list[str]]:
    """Rows by words. A text that repeats, as a prompt does for each of its responses, is split once."""
    from sklearn.feature_extraction.text import CountVectorizer

    codes, texts = category_codes(column)
    if vocabulary is None and not any(map(_WORD.search, texts)):
        return None, []
    counter = CountVectorizer(analyzer=_WORD.findall, vocabulary=vocabulary, dtype=np.float64)
    return counter.fit_transform([*texts, ""])[codes], counter.get_feature_names_out().tolist()
