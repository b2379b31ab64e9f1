"""What the generators of made-up data sets share."""

import numpy as np


def noisy_levels(signal: np.ndarray, quantiles: list[float], rng: np.random.Generator) -> np.ndarray:
    """Ratings that rise with `signal`. Cutting by rank gives each level its share at any size."""
    noisy = signal / signal.std() + rng.normal(size=len(signal))
    return np.digitize(noisy, np.quantile(noisy, quantiles))
