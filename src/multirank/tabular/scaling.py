"""Put a matrix of numbers and category codes on the common scale that a linear model needs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

SCALINGS = ("robust", "standard", "log")
MAX_DENSE_INDICATORS = 100
OUTLIER_RANGES = 3  # An outlier lies this many times the range of the other values beyond them.
CHUNK_CELLS = 1 << 19


@dataclass
class Scaler:
    """Gives the standardised numbers, then flags for missing and for clipped cells, then categories one-hot.

    `sizes` has each column's number of categories, or 0 for a number. The other arrays have an entry for each
    number. A missing or infinite number becomes the mean.
    """

    sizes: np.ndarray
    log: bool
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    flag_missing: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray, sizes: np.ndarray, scaling: str) -> tuple[Self, Any]:
        """The scaler and its features for these rows. "robust" clips outliers, and "log" takes sign(x)·log(1 + |x|)."""
        numbers = np.flatnonzero(sizes == 0)
        limits = [_inlier_range(matrix[:, at]) if scaling == "robust" else (-np.inf, np.inf) for at in numbers]
        low, high = np.reshape(limits, (-1, 2)).T
        scaler = cls(sizes, scaling == "log", low, high, *np.zeros((3, len(numbers))))
        values = scaler._unscaled(matrix)
        counts = sum(_column_sums(chunk == chunk) for chunk in _chunks(values))
        divisors = np.maximum(counts, 1)
        scaler.mean = sum(map(_column_sums, _chunks(values))) / divisors
        squares = sum(_column_sums(np.square(chunk - scaler.mean)) for chunk in _chunks(values))
        deviation = np.sqrt(squares / divisors)
        scaler.deviation = np.where(deviation > 1e-13 * np.abs(scaler.mean), deviation, 1)
        scaler.flag_missing = np.asarray((counts > 0) & (counts < len(values)))
        return scaler, scaler._assemble(matrix, values)

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        # JSON has no infinity, so a missing limit is null there.
        low = np.array([-np.inf if limit is None else limit for limit in document["low"]])
        high = np.array([np.inf if limit is None else limit for limit in document["high"]])
        rest = np.array(document["mean"]), np.array(document["deviation"]), np.array(document["flag_missing"], bool)
        return cls(np.array(document["sizes"], int), document["log"], low, high, *rest)

    def to_dict(self) -> dict[str, Any]:
        limits = {"low": self.low.tolist(), "high": self.high.tolist()}
        return vars(self) | {side: [None if np.isinf(each) else each for each in limits[side]] for side in limits}

    @property
    def flag_clipped(self) -> np.ndarray:
        return np.isfinite(self.low) | np.isfinite(self.high)

    def transform(self, matrix: np.ndarray) -> Any:
        return self._assemble(matrix, self._unscaled(matrix))

    def linear_scores(self, matrix: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """`transform(matrix) @ coefficients`, without joining the numbers to the indicators."""
        dense = self._dense(matrix, self._unscaled(matrix))
        scores = np.einsum("rf,fl->rl", dense, coefficients[: dense.shape[1]])
        if self.sizes.any():
            scores += self._indicators(matrix) @ coefficients[dense.shape[1] :]
        return scores

    def sources(self) -> list[tuple[int, str | int]]:
        """For each feature, its column of the matrix, and "", "missing", "outlier" or a category's code."""
        numbers = np.flatnonzero(self.sizes == 0)
        parts = {"": numbers, "missing": numbers[self.flag_missing], "outlier": numbers[self.flag_clipped]}
        codes = [(column, code) for column, size in enumerate(self.sizes) for code in range(size)]
        return [*((column, part) for part, columns in parts.items() for column in columns), *codes]

    def _unscaled(self, matrix: np.ndarray) -> np.ndarray:
        values = np.ascontiguousarray(matrix.compress(self.sizes == 0, axis=1))
        clipped = self.flag_clipped
        for chunk in _chunks(values):
            if clipped.any():
                chunk[:, clipped] = chunk[:, clipped].clip(self.low[clipped], self.high[clipped])
            chunk[np.isinf(chunk)] = np.nan
            if self.log:
                np.copysign(np.log1p(np.abs(chunk)), chunk, out=chunk)
        return values

    def _assemble(self, matrix: np.ndarray, values: np.ndarray) -> Any:
        dense = self._dense(matrix, values)
        if self.sizes.sum() > MAX_DENSE_INDICATORS:
            return sparse.hstack([sparse.csr_matrix(dense), self._indicators(matrix)], format="csr")
        return np.hstack([dense, self._indicators(matrix).toarray()]) if self.sizes.any() else dense

    def _dense(self, matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Standardise `values` in place, and add the flags."""
        clipped = self.flag_clipped
        raw = matrix[:, np.flatnonzero(self.sizes == 0)[clipped]]
        flags = [np.isnan(values[:, self.flag_missing]), (raw < self.low[clipped]) | (raw > self.high[clipped])]
        for chunk in _chunks(values):
            chunk -= self.mean.astype(values.dtype)
            chunk /= self.deviation.astype(values.dtype)
            chunk[np.isnan(chunk)] = 0
        return np.hstack([values, *flags]) if any(flag.size for flag in flags) else values

    def _indicators(self, matrix: np.ndarray) -> sparse.csr_matrix:
        codes, sizes = np.ascontiguousarray(matrix[:, self.sizes > 0]), self.sizes[self.sizes > 0]
        known = codes == codes
        columns = np.where(known, codes, 0).astype(np.int32) + (sizes.cumsum() - sizes).astype(np.int32)
        starts = np.arange(len(codes) + 1) * len(sizes)
        return sparse.csr_matrix((1.0 * known.ravel(), columns.ravel(), starts), (len(codes), sizes.sum()))


def _inlier_range(values: np.ndarray) -> tuple[float, float]:
    """The last value before the outliers on each side, or infinity if there are none.

    Only distinct values count, so that a sentinel such as 999999 stands out however often it is used.
    """
    distinct = np.unique(values[np.isfinite(values)]).astype(float)
    if len(distinct) < 3:
        return -np.inf, np.inf
    trimmed = min(max(3, len(distinct) // 100), max(1, len(distinct) // 5))
    first, last = distinct[[trimmed if len(distinct) > 4 else 0, -1 - trimmed]]
    margin = OUTLIER_RANGES * (last - first)
    inliers = distinct[(first - margin <= distinct) & (distinct <= last + margin)]
    return inliers[0] if inliers[0] > distinct[0] else -np.inf, inliers[-1] if inliers[-1] < distinct[-1] else np.inf


def _column_sums(chunk: np.ndarray) -> np.ndarray:
    """Like `np.nansum`, which is several times slower on few columns."""
    return np.einsum("ij->j", np.where(chunk == chunk, chunk, 0), dtype=float)


def _chunks(matrix: np.ndarray) -> list[np.ndarray]:
    """Views of a few rows each, so that no temporary array is as large as the matrix."""
    return np.array_split(matrix, matrix.size // CHUNK_CELLS + 1) if matrix.size > CHUNK_CELLS else [matrix]
