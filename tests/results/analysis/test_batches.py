"""Long columns are worked through in batches, whose size must not show in any figure."""

import numpy as np
import pytest

from results.analysis import columns, summaries
from tests.results.analysis.building import Study, metric


def figures():
    random, study = np.random.default_rng(1), Study()
    for host, runs in (("a", 3), ("b", 8), ("c", 5)):
        for number in range(12):
            before, after = random.lognormal(5, 0.03, (2, runs)).tolist()
            after[0] = before[0] if host == "c" else after[0]  # One run is a copy.
            what = metric(f"m{number}", category=("cpu", "memory")[number % 2])
            study.pair(before, after, what, on=host)
    analysis = study.analysis()
    return analysis.summaries(), analysis.rollups(), analysis.findings()


@pytest.mark.parametrize("size", [1, 7, 50])
def test_every_figure_and_finding_is_the_same(size, monkeypatch):
    expected = figures()
    assert any("has the same values" in finding.message for finding in expected[2])
    monkeypatch.setattr(columns, "AT_ONCE", size)
    monkeypatch.setattr(summaries, "AT_ONCE", size)
    assert figures() == expected
