import math

import numpy as np
import pytest
from scipy import stats

from results.analysis.model import Filter, LeftOut
from tests.results.analysis.building import TIME, VSIMAX, Study, metric, workload


def test_ratios_are_turned_so_that_below_zero_is_worse():
    (summary,) = Study().pair(100, 80).pair(1, 5, TIME).analysis().summaries()
    assert summary.performance_pct == pytest.approx(-60)
    assert (summary.pairs, summary.verdict, summary.evidence) == (2, "worse", "single_run")


def test_the_interval_is_that_of_each_runs_own_geometric_mean():
    random = np.random.default_rng(3)
    before, after = random.lognormal(5, 0.04, (3, 4)), random.lognormal(4.9, 0.06, (3, 6))
    study = Study()
    for first, second, what in zip(before, after, [metric("a"), metric("b"), TIME], strict=True):
        study.pair(first.tolist(), second.tolist(), what)
    (summary,) = study.analysis().summaries()
    per_run = [np.log(side).T @ [1, 1, -1] / 3 for side in (after, before)]
    oracle = stats.ttest_ind(*per_run, equal_var=False).confidence_interval()
    assert summary.interval_pct == pytest.approx(100 * np.expm1(oracle))


def test_a_summary_of_one_trimmed_pair_has_that_pairs_interval():
    analysis = (
        Study().pair([100, 101, 99, 102, 98, 103, 5], [90, 91, 89, 92, 88, 93, 87]).analysis()
    )
    (summary,), (row,) = analysis.summaries(), analysis.comparison().rows
    assert summary.interval_pct == pytest.approx(row.interval_pct)
    assert summary.verdict == "worse"


def test_workloads_from_separate_runs_are_not_taken_for_noise():
    study = Study().pair([10_000, 10_100, 9_900], [9_000, 9_100, 8_900], work=workload("small"))
    study.pair([100, 101, 99], [90, 91, 89], work=workload("large"), file="second")
    (summary,) = study.analysis().summaries()
    low, high = summary.interval_pct
    assert -12 < low < -10.5 < -9.5 < high < -8


def test_pairs_that_cannot_be_averaged_are_left_out_and_counted():
    study = Study().pair(6, 5, resolution=1).pair(1, 9, metric("load", better="neutral"))
    study.pair(">5", 1, metric("bound")).pair(5, 0, metric("zero")).add("Pre", 1, metric("alone"))
    study.add("Pre", 1, metric("old"), generation="1").add("Post", 9, metric("old"), generation="2")
    study.pair(1, 9, metric("detail", role="detail")).pair(1, 9, metric("mark", role="headline"))
    (summary,) = study.analysis().summaries()
    assert (summary.pairs, summary.performance_pct) == (1, pytest.approx(-100 / 6))
    assert summary.left_out == LeftOut(1, 1, 1, 1, 1)
    assert summary.verdict == "inconclusive"
    assert not summary.from_headline


def test_a_workload_without_a_primary_metric_falls_back_on_its_headline():
    total = metric("total", role="headline")
    study = Study().pair(100, 50, work=workload("a")).pair(100, 1, total, work=workload("a"))
    (summary,) = study.pair(100, 50, total, work=workload("b")).analysis().summaries()
    assert (summary.pairs, summary.performance_pct) == (2, pytest.approx(-50))
    assert summary.from_headline
    assert "Headline" in summary.notes[0]


def test_a_rollup_weighs_groups_equally():
    study = Study().pair(100, 25, metric(category="storage"))
    for key in "abc":
        study.pair(100, 100, metric(key))
    (rollup,) = study.analysis().rollups()
    assert (rollup.pairs, rollup.performance_pct) == (4, pytest.approx(-50))
    assert (rollup.system, rollup.category) == (None, None)


def test_a_rollup_keeps_loads_kinds_and_aspects_apart():
    study = Study().pair(100, 90).pair(100, 80, load="Busy").pair(100, 70, VSIMAX)
    study.pair(100, 60, metric(kind="application"))
    study.pair(100, 50, metric(category="utilization", kind="application"))
    found = {
        (each.load, each.aspect, each.kind): round(each.performance_pct)
        for each in study.analysis().rollups()
    }
    assert found == {
        ("Idle", "speed", "synthetic"): -10,
        ("Busy", "speed", "synthetic"): -20,
        ("Idle", "capacity", "application"): -30,
        ("Idle", "speed", "application"): -40,
        ("Idle", "utilization", "application"): -50,
    }


def test_groups_that_share_their_runs_do_not_count_as_independent():
    runs = [100, 104, 96], [90, 94, 86]
    analysis = Study().pair(*runs).pair(*runs, metric(category="storage")).analysis()
    assert analysis.rollups()[0].interval_pct == pytest.approx(analysis.summaries()[0].interval_pct)


def test_independent_systems_narrow_a_rollup():
    runs = [100, 104, 96], [90, 94, 86]
    analysis = Study().pair(*runs).pair(*runs, on="B").analysis()
    widths = [
        math.log((100 + each.interval_pct[1]) / (100 + each.interval_pct[0]))
        for each in (analysis.summaries(where=Filter(host="B"))[0], analysis.rollups()[0])
    ]
    assert widths[1] == pytest.approx(widths[0] / math.sqrt(2))
