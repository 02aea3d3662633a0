"""What lies outside the averages of a plain comparison must still reach its answer."""

from dataclasses import replace

import numpy as np
import pytest

from results.analysis.budgets import Budget
from results.analysis.combining.totals import with_totals
from results.analysis.dataset import Combination
from results.analysis.study import Analysis
from results.reports.brief import Brief
from results.reports.building import build_report
from tests.results.analysis.building import SCORE, TIME, VSIMAX, Study, metric

OTHER, ERRORS = metric("other"), metric("errors", better="lower", unit="count")
OVERALL = metric("overall", role="headline")
FAILED = ["failed"] * 3


def runs(value):
    return [value * 0.998, value, value * 1.002]


def level():
    return Study().pair(runs(100), runs(100))


def report_of(analysis):
    return build_report(analysis, Brief(title="Patch", dateline="Today"), sections=False)


def fleet(factor, what, hosts=12, luck=0.01, seed=1):
    random, study = np.random.default_rng(seed), Study()
    for host in range(hosts):
        before, after = 100 * (1 + luck * random.standard_normal(2))
        study.pair(runs(before), runs(after * factor(host)), what, on=f"h{host}")
    return study.analysis()


def summed(study):
    total = Combination(1, "Rack", ("A", "B"))
    return Analysis(with_totals(study.dataset(), [total], of_guests=True))


def two_tests():
    return level().pair(runs(50), runs(50), OTHER)


@pytest.mark.parametrize(
    ("study", "gap"),
    [
        (two_tests().add("C", runs(100)).add("C", FAILED, OTHER), "1 of 2 tests failed in “C”"),
        (two_tests().add("C", runs(100)), "1 of 2 tests has no result in “C”"),
        (two_tests().add("C", FAILED).add("C", FAILED, OTHER), "2 of 2 tests failed in “C”"),
        (
            level().pair(runs(50), FAILED, OTHER).add("C", runs(100)).add("C", runs(50), OTHER),
            "1 of 2 tests failed in “Post”",
        ),
        (level().add("Post", FAILED, OTHER), "1 of 2 tests failed in “Post”"),
        (
            level().pair(runs(50), FAILED, OTHER).add("Post", runs(100), on="New"),
            "1 of 2 tests failed in “Post”",
        ),
        (
            level()
            .add("Pre", runs(100), metric(tool="mark"), generation="9")
            .add("Post", runs(50), metric(tool="mark"), generation="10"),
            "1 of 2 tests is from another generation of its tool in “Post”",
        ),
    ],
)
def test_a_test_that_was_not_compared_is_in_the_first_sentence(study, gap):
    answer = study.analysis().answer()
    assert gap in answer.sentences[0]
    assert answer.verdict == "inconclusive"


def test_an_area_is_not_plainly_unaffected_beside_a_failed_test():
    (item,) = report_of(level().pair(runs(50), FAILED, OTHER).analysis()).unaffected.items
    assert "1 test not compared" in item.detail


@pytest.mark.parametrize(
    ("before", "after", "what"),
    [
        (runs(100), [0, 0, 101], OTHER),
        ([0, 0, 0], [5, 50, 500], ERRORS),
        (runs(10), [">60", 10, 10.1], TIME),
    ],
)
def test_a_large_unsettled_loss_outside_the_average_is_not_unchanged(before, after, what):
    analysis = level().pair(before, after, what).analysis()
    answer = analysis.answer()
    assert (answer.verdict, analysis.gate().outcome) == ("inconclusive", "inconclusive")
    assert what.label in answer.sentences[0]


def test_a_headline_that_falls_alone_is_a_loss():
    analysis = level().pair(runs(100), runs(70), OVERALL).analysis()
    assert "Overall falls 30.0 %" in analysis.answer().sentences[0]
    assert analysis.gate().outcome == "regression"
    assert analysis.gate([Budget(metric="overall", limit_pct=35)]).outcome == "pass"


def test_a_headline_that_follows_its_results_is_counted_but_not_judged_again():
    analysis = Study().pair(runs(100), runs(70)).pair(runs(100), runs(70), OVERALL).analysis()
    assert analysis.gate([Budget(metric=SCORE.key, limit_pct=35)]).outcome == "pass"
    assert analysis.tests("Post").worse == analysis.comparison().counts["worse"] == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_unluckiest_host_of_a_fleet_is_no_loss_of_capacity(seed):
    analysis = fleet(lambda host: 1, VSIMAX, hosts=30, luck=0.02, seed=seed)
    assert (analysis.answer().verdict, analysis.gate().outcome) == ("unchanged", "pass")
    assert "more hosts" not in report_of(analysis).headline


@pytest.mark.parametrize("losing", [1, 4, 12])
def test_hosts_of_a_fleet_that_lose_capacity_need_more_hosts(losing):
    answer = fleet(lambda host: 0.7 if host < losing else 1, VSIMAX).answer()
    assert answer.verdict == "worse"
    assert "more hosts" in answer.sentences[0]


def test_utilization_that_rises_on_some_hosts_is_said_to_rise():
    busy = metric("cpu_utilization", category="utilization", better="lower", unit="%")
    first = fleet(lambda host: 1.3 if host < 3 else 1, busy).answer().sentences[0]
    assert "(h0, h1 and h2) rises " in first


def test_times_without_a_category_are_not_said_to_fall():
    study = level()
    for key in ("build", "boot"):
        study.pair(runs(10), runs(12), metric(key, category="other", better="lower", unit="s"))
    assert "speed falls 16.7 % in other work" in study.analysis().answer().sentences[0]


def test_a_rate_that_only_some_members_have_stays_theirs():
    read, write = metric("read", unit="MB/s"), metric("write", unit="MB/s")
    study = Study().pair(runs(100), runs(100), read).pair(runs(100), runs(100), read, on="B")
    analysis = summed(study.pair(runs(100), runs(40), write))
    assert (analysis.answer().verdict, analysis.gate().outcome) == ("worse", "regression")


def test_a_total_does_not_compare_once_a_member_changes_generation():
    read = metric("read", unit="MB/s")
    study = Study().pair(runs(100), runs(100), read, generation="1")
    study.add("Pre", runs(100), read, on="B", generation="1")
    study.add("Post", runs(100), read, on="B", generation="2")
    assert summed(study).answer().verdict == "not_comparable"


def test_a_headline_does_not_undo_what_a_history_has_acknowledged():
    study = Study()
    for month in range(12):
        value = (100 if month < 11 else 70) + month % 3 / 10
        study.add(f"m{month}", runs(value)).add(f"m{month}", runs(value), OVERALL)
    history = replace(study.dataset(), history=True)
    (event,) = Analysis(history).history().events
    known = Analysis(replace(history, acknowledged={event.key: "Expected"}))
    assert (known.gate().outcome, known.gate_against_previous().outcome) == ("pass", "pass")


@pytest.mark.parametrize("measured", [runs, float])
@pytest.mark.parametrize(("hosts", "best"), [(12, 200), (200, 150)])
def test_a_fleets_gain_does_not_pass_over_hosts_that_lose_far(measured, hosts, best):
    study = Study()
    for host, after in enumerate(np.geomspace(70, best, hosts)):
        study.pair(measured(100), measured(after), on=f"h{host}")
    analysis = study.analysis()
    answer, gate = analysis.answer(), analysis.gate()
    assert (answer.verdict, gate.outcome) == ("inconclusive", "inconclusive")
    assert "on h0 may fall 30.0 %" in answer.sentences[0]
    assert "Yet h0 is at \N{MINUS SIGN}30.0 %" in gate.checks[0].message
    assert analysis.gate([Budget(35)]).outcome == "pass"
