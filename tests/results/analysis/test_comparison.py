import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from results.analysis.model import AnalysisError, Filter
from results.analysis.study import Analysis
from tests.results.analysis.building import SCORE, TIME, VSIMAX, Study, metric, only_row


def noisy(seed, level, runs, noise=0.03):
    return (level * np.random.default_rng(seed).lognormal(0, noise, runs)).tolist()


@pytest.mark.parametrize(
    ("before", "after", "trim"),
    [(2, 2, 0), (3, 5, 0), (6, 6, 0), (6, 12, 0), (7, 7, 0.2), (10, 15, 0.2), (35, 9, 0.2)],
)
def test_change_and_interval_agree_with_scipy(before, after, trim):
    first, second = noisy(1, 100, before), noisy(2, 90, after, noise=0.08)
    row = only_row(first, second)
    oracle = stats.ttest_ind(np.log(second), np.log(first), equal_var=False, trim=trim)
    assert row.interval_pct == pytest.approx(100 * np.expm1(oracle.confidence_interval()))
    assert row.baseline.value == pytest.approx(math.exp(stats.trim_mean(np.log(first), trim)))
    assert row.candidate.value == pytest.approx(math.exp(stats.trim_mean(np.log(second), trim)))
    assert (row.baseline.n, row.candidate.n, row.evidence) == (before, after, "repeated")


def test_a_zero_among_the_runs_switches_both_sides_to_plain_means():
    first, second = [10, 14, 18], [0, 2, 1]
    row = only_row(first, second)
    oracle = stats.ttest_ind(second, first, equal_var=False).confidence_interval()
    assert (row.baseline.value, row.candidate.value) == pytest.approx((14, 1))
    assert row.interval_pct == pytest.approx(np.array(oracle) / 14 * 100)
    assert row.verdict == "worse"


@pytest.mark.parametrize(
    ("before", "after", "what", "verdict"),
    [
        (100, 97, SCORE, "worse"),
        (100, 97.1, SCORE, "unchanged"),
        (100, 103, SCORE, "better"),
        (100, 103, TIME, "worse"),
        (100, 50, TIME, "better"),
        (100, 50, metric(better="neutral"), "changed"),
        (-10, -20, SCORE, "worse"),
        (100, 0, SCORE, "worse"),
        ([100, 101, 99], 90, SCORE, "worse"),
    ],
)
def test_single_runs_are_judged_by_size_and_labelled_so(before, after, what, verdict):
    row = only_row(before, after, what)
    assert (row.verdict, row.evidence, row.interval_pct) == (verdict, "single_run", None)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([100, 101, 99], [90, 91, 89], "worse"),
        ([100, 101, 99], [99, 100, 98], "unchanged"),
        ([100, 110, 90], [92, 100, 84], "inconclusive"),
        ([100, 110, 90], [100, 110, 90], "inconclusive"),
        ([100, 100.1, 99.9], [98, 98.1, 97.9], "unchanged"),
    ],
)
def test_repeated_runs_are_judged_by_size_and_interval(before, after, verdict):
    assert only_row(before, after).verdict == verdict


def test_the_runs_needed_are_the_fewest_that_would_settle_it():
    before, after = [100, 105, 95], [94, 99, 89]
    row = only_row(before, after)
    logs = np.log([before, after])

    def p_value(runs):
        (mean_a, mean_b), (sd_a, sd_b) = logs.mean(axis=1), logs.std(axis=1, ddof=1)
        return stats.ttest_ind_from_stats(mean_a, sd_a, runs, mean_b, sd_b, runs, False).pvalue

    assert p_value(row.runs_needed) < 0.05 < p_value(row.runs_needed - 1)
    assert f"About {row.runs_needed} runs on each side should settle this." in row.notes


def test_hopeless_noise_names_no_number_of_runs():
    row = only_row([100, 400, 25], [96, 384, 24])
    assert (row.verdict, row.runs_needed) == ("inconclusive", None)
    assert "vary too much" in row.notes[0]


@pytest.mark.parametrize(
    ("before", "after", "resolution", "verdict"),
    [
        (6, 5, 1, "inconclusive"),
        (6, 4, 1, "worse"),
        (6, 5, 0.1, "worse"),
        (0.3, 0.4, 0.1, "inconclusive"),
        (6, 6, 1, "unchanged"),
        ([6, 6, 6], [5, 5, 5], 1, "inconclusive"),
    ],
)
def test_a_change_that_rounding_could_explain_is_inconclusive(before, after, resolution, verdict):
    row = only_row(before, after, resolution=resolution)
    assert (row.verdict, row.runs_needed) == (verdict, None)


@pytest.mark.parametrize(("after", "verdict"), [(0.7, "unchanged"), (0.35, "worse")])
def test_identical_repetitions_give_exact_values_and_say_so(after, verdict):
    row = only_row([0.7] * 3, [after] * 3)
    assert (row.baseline.value, row.verdict) == (0.7, verdict)
    assert row.interval_pct == pytest.approx((row.change_pct, row.change_pct))
    assert "identical" in row.notes[0]


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (0, 0, "unchanged"),
        (0, 5, "worse"),
        ([0, 0, 0], [5, 6, 5], "worse"),
        ([0, 0, 0], [0, 0, 9], "inconclusive"),
        ([0, 0], [0, 0], "unchanged"),
    ],
)
def test_a_zero_baseline_has_a_verdict_but_no_percentage(before, after, verdict):
    row = only_row(before, after, TIME)
    assert (row.verdict, row.change_pct, row.ratio, row.interval_pct) == (verdict, None, None, None)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "text"),
    [
        (">272", 200, "worse", "≤ −26.5 %"),
        (">200", 250, "inconclusive", "≤ +25.0 %"),
        (200, ">250", "better", "≥ +25.0 %"),
        (250, ">200", "inconclusive", "≥ −20.0 %"),
        (200, ">200", "inconclusive", "≥ 0.0 %"),
        (">200", ">100", "inconclusive", "–"),
        ([">272", 270, 268], [200, 201, 202], "worse", "≤ −25.6 %"),
    ],
)
def test_a_lower_bound_gives_a_bound(before, after, verdict, text):
    row = only_row(before, after, VSIMAX)
    assert (row.verdict, row.change_text, row.interval_pct) == (verdict, text, None)


def test_not_tested_failed_and_absent_sides_differ():
    study = Study().pair("not tested", "not tested", metric("neither"))
    study.pair(5, "not tested", metric("skipped")).pair(5, "failed", metric("broken"))
    study.add("Post", 5, metric("new")).pair([5, "failed"], [5, 5], metric("flaky"))
    rows = {row.metric.key: row for row in study.analysis().comparison().rows}
    assert set(rows) == {"skipped", "broken", "new", "flaky"}
    assert rows["skipped"].candidate.text == "not tested"
    assert (rows["broken"].candidate.status, rows["broken"].verdict) == ("failed", "unpaired")
    assert (rows["new"].baseline, rows["new"].evidence) == (None, None)
    assert (rows["flaky"].baseline.n, rows["flaky"].notes) == (
        1,
        ("1 run of the baseline failed.",),
    )


def test_a_cell_lists_its_runs_beside_their_values():
    cell = only_row([30, "failed", 10, 20], 5).baseline
    assert (cell.values, cell.run_ids) == ((10, 20, 30), (3, 4, 1, 2))
    assert cell.spread_text == "±50.0 %"


@pytest.fixture(scope="module")
def mixed():
    study = Study().pair(100, 120, metric("gain")).pair(100, 60, metric("loss"))
    study.pair(1, 4, TIME, on="A/vm").pair(100, 100, metric("level", role="detail"), load="Busy")
    return study.add("Pre", 1, metric("alone", tool="other", category="storage")).analysis()


def keys(comparison):
    return [row.metric.key for row in comparison.rows]


def test_rows_come_worst_first_or_in_display_order(mixed):
    assert keys(mixed.comparison()) == ["time", "loss", "level", "gain", "alone"]
    assert keys(mixed.comparison(order="display")) == ["gain", "loss", "alone", "level", "time"]
    assert [row.metric.key for row in mixed.comparison().rows[1:3]] == ["loss", "level"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (Filter(guest="vm"), ["time"]),
        (Filter(system="A/vm"), ["time"]),
        (Filter(host="A", guest="", verdict=("worse", "better")), ["loss", "gain"]),
        (Filter(host="nobody"), []),
        (Filter(load="Busy"), ["level"]),
        (Filter(role="detail"), ["level"]),
        (Filter(tool="other"), ["alone"]),
        (Filter(category="storage"), ["alone"]),
        (Filter(search="LOS"), ["loss"]),
    ],
)
def test_filters_select_rows(mixed, where, expected):
    assert keys(mixed.comparison(where=where)) == expected


def test_counts_ignore_the_verdict_filter(mixed):
    comparison = mixed.comparison(where=Filter(verdict="better"))
    assert (comparison.counts["worse"], comparison.counts["unpaired"]) == (2, 1)
    assert (comparison.pairs, comparison.single_run_pairs, len(comparison.rows)) == (4, 4, 1)


def test_a_row_is_found_again_by_its_key(mixed):
    assert all(mixed.row(row.key) == row for row in mixed.comparison().rows)
    assert mixed.row("1-nonsense") is None


def test_sides_default_to_the_baseline_and_the_last_other_state():
    analysis = Study(baseline="C").add("A", 80).add("B", 90).add("C", 100).analysis()
    assert (analysis.comparison().baseline, analysis.comparison().candidate) == ("C", "B")
    assert analysis.comparison("A", "C").rows[0].change_pct == pytest.approx(25)
    assert analysis.candidates == ("A", "B")


@pytest.mark.parametrize(
    ("sides", "axis", "message"),
    [
        (("Pre", "Later"), "state", "no state “Later”. It has “Pre” and “Post”"),
        ((None, "Pre"), "state", "Both sides are the same state"),
        ((None, None), "colour", "Cannot compare by “colour”"),
    ],
)
def test_impossible_sides_are_refused_in_words(mixed, sides, axis, message):
    with pytest.raises(AnalysisError, match=message):
        mixed.comparison(*sides, axis=axis)


@pytest.mark.parametrize(
    ("axis", "label", "names"),
    [("load", "load", ("Idle", "Busy")), ("system", "on", ("A", "B")), ("target", "target", "CD")],
)
def test_any_axis_compares_within_each_state(axis, label, names):
    study = Study().pair(100, 50, **{label: names[0]}).pair(80, 10, **{label: names[1]})
    analysis = study.analysis()
    rows = analysis.comparison(*names, axis=axis, order="display").rows
    assert [(row.state, round(row.change_pct)) for row in rows] == [("Pre", -20), ("Post", -80)]
    (summary,) = analysis.averages(None, None, Filter(state="Post"), axis=axis)
    assert summary.performance_pct == pytest.approx(-80)


def test_values_of_excluded_runs_are_ignored():
    dataset = Study().pair([100, 1], 50).dataset()
    kept = {key: run for key, run in dataset.runs.items() if key != 2}
    assert Analysis(replace(dataset, runs=kept)).comparison().rows[0].change_pct == -50


def test_a_restricted_analysis_keeps_the_baseline_and_only_what_was_chosen():
    study = Study().pair(100, 50).pair(100, 80, on="B").add("Later", 10, on="B")
    (row,) = study.analysis().restricted(states=["Post"], systems=["B"]).comparison().rows
    assert (row.system.host, row.state, row.change_pct) == ("B", "Post", -20)


def test_threads_share_one_analysis():
    analysis = Study().pair([100, 101], [50, 51]).analysis()
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: analysis.answer(), range(16)))
    assert all(answer is answers[0] for answer in answers)
