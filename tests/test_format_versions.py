"""Files that released versions wrote. Never regenerate these: add new ones for a new format."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from multirank import MaxMin, load

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_version_1_scores_as_it_did(model):
    """The generated rows have a number, a category, a date and text."""
    rows, opened = pd.read_csv(FIXTURES / "v1-scores.csv", dtype=str), load(FIXTURES / f"v1-{model}.model")
    np.testing.assert_allclose(opened.predict(rows), rows[model].astype(float), rtol=1e-9)
    assert opened.ranker.objective == MaxMin() and opened.ranker.label_names_ == ["bought", "liked"]


@pytest.mark.parametrize("model", ["linear", "lightgbm", "blend"])
def test_version_2_scores_as_it_did(model):
    rows, opened = pd.read_csv(FIXTURES / "v2-scores.csv", dtype=str), load(FIXTURES / f"v2-{model}.model")
    np.testing.assert_allclose(opened.predict(rows), rows[model].astype(float), rtol=1e-9)
    assert rows[model].nunique() > 1
