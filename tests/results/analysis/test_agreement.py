"""The first sentence, the report's headline and the gate tell one story."""

import os
import re
from dataclasses import astuple, replace

import pytest

from results.analysis.budgets import Budget
from results.analysis.gate import EXIT_CODES
from results.analysis.model import Filter
from results.analysis.study import Analysis
from results.notifications.assessing import assessment
from results.reports.building import build_report
from tests.results.analysis.building import SCORE, VSIMAX, Study, metric
from tests.results.analysis.disks import FIO, io
from tests.results.analysis.histories import history_of
from tests.results.analysis.random_studies import ERRORS, USERS, random_study
from tests.results.reports.awkward import BRIEF

STUDIES = 10 * int(os.environ.get("BENCHSITE_FUZZ_EXAMPLES", 25))
ONCE_APART = (324, 407, 482, 606, 671, 718, 911, 1360, 2854, 3251)
GOOD_NEWS = ("No cost shows in the averages", "Performance improved")
PASSES = re.compile("within the budget|does not hold up the gate")
FAILED, IMPORT = ["failed"] * 3, metric("import")


def runs(level):
    return [level * share for share in (0.998, 1, 1.002)]


def level():
    return Study().pair(runs(100), runs(100))


def with_budgets(study, *budgets):
    return Analysis(replace(study.dataset(), budgets=tuple(map(astuple, budgets))))


def said(analysis):
    answer = analysis.answer()
    return answer.verdict, answer.sentences[0].removeprefix("From “Pre” to “Post”, ")


@pytest.mark.parametrize(
    ("study", "sentence"),
    [
        (level().pair(FAILED, FAILED, IMPORT), "speed holds; 1 of 2 tests failed on both sides."),
        (level().pair(FAILED, runs(5), IMPORT), "speed holds; 1 of 2 tests failed in “Pre”."),
        (level().add("Post", runs(5), IMPORT), "speed holds; but Import has no result in “Pre”."),
        (
            level().pair([0] * 3, [1] * 3, ERRORS, resolution=1),
            "speed holds; but a loss in Errors (0 to 1 count) cannot be told from rounding.",
        ),
        (
            Study().pair(runs(200), runs(200), VSIMAX).pair([90, 100, 110], [80, 90, 100], USERS),
            "capacity holds; but a loss of up to 29.4 % in Users is not ruled out.",
        ),
        (
            Study().pair([99, 100, 101], [97.5, 98.5, 99.5]),
            "speed holds (−1.5 %); but a loss of up to 3.7 % in Score is not ruled out.",
        ),
        (
            level().pair(">200", ">200", metric("rate")),
            "partly on single runs, speed holds; "
            "but a loss in Rate (>200 to >200 points) is not ruled out.",
        ),
    ],
)
def test_what_keeps_the_gate_from_passing_is_in_the_first_sentence(study, sentence):
    analysis = study.analysis()
    assert analysis.gate().outcome == "inconclusive"
    assert said(analysis) == ("inconclusive", sentence)


def test_a_test_in_another_unit_is_not_called_missing():
    before, after = metric("orders", unit="tps"), metric("orders", unit="tpm")
    study = level().add("Pre", runs(100), before).add("Post", runs(4800), after)
    units = "Orders is in tps in “Pre” and in tpm in “Post”"
    assert said(study.analysis()) == ("inconclusive", f"speed holds; {units}.")
    alone = Study().add("Pre", runs(100), before).add("Post", runs(4800), after).analysis()
    assert said(alone) == ("unpaired", f"Nothing was compared: {units}.")


def test_nothing_is_unchanged_beside_a_missing_test_that_has_no_direction():
    study = level().add("Pre", runs(5), metric("threads", better="neutral"))
    assert said(study.analysis())[1] == "speed holds; 1 of 2 tests has no result in “Post”."


def test_one_of_two_metrics_is_not_blended_into_a_loss_of_speed():
    study = level().pair(runs(100), runs(140), metric("memory_used", better="lower"))
    assert said(study.analysis()) == ("worse", "Memory used rises 40.0 %, while Score holds.")


def test_a_gain_does_not_hide_a_possible_loss():
    study = Study().pair(runs(200), runs(260), VSIMAX).pair([90, 100, 110], [80, 90, 100])
    headline = build_report(study.analysis(), BRIEF).headline
    assert headline == "A loss of up to 29.4 % in Score is not ruled out"


def test_a_loss_that_is_clear_only_over_all_hosts_fails_the_gate():
    study = Study()
    for host in "ABCDEF":
        study.pair([97, 100, 103], [91, 94, 97], on=host)
    analysis = study.analysis()
    assert said(analysis) == ("worse", "speed falls 6.0 %.")
    assert analysis.gate().outcome == "regression"
    assert analysis.gate([Budget(7)]).outcome == "inconclusive"


def test_a_loss_that_rounding_could_explain_is_not_made_sure_by_an_average():
    study = Study().pair(runs(100), runs(99)).pair([5] * 3, [6] * 3, ERRORS, resolution=1)
    analysis = study.analysis()
    assert analysis.gate().outcome == "inconclusive"
    assert said(analysis) == ("inconclusive", "speed may fall 9.2 %.")
    assert build_report(analysis, BRIEF).headline == "Speed may fall 9.2 %"


def test_a_loss_that_is_clear_without_a_rounded_result_fails_the_gate():
    study = Study().pair([20] * 3, [21] * 3, ERRORS, resolution=1)
    for host in "ABCDEF":
        study.pair([97, 100, 103], [91, 94, 97], on=host)
    analysis = study.analysis()
    assert analysis.gate().outcome == "regression"
    assert said(analysis)[0] == "worse"
    assert "may" not in said(analysis)[1]


def test_a_rounded_result_does_not_take_a_clear_loss_over_its_budget():
    study = Study().pair([5] * 3, [6] * 3, ERRORS, resolution=1)
    for host in "ABCDEF":
        study.pair([97, 100, 103], [91, 94, 97], on=host)
    assert study.analysis().gate().outcome == "regression"
    assert study.analysis().gate([Budget(7)]).outcome == "inconclusive"


def test_one_noisy_host_of_a_fleet_only_may_have_lost():
    study = Study().pair([96, 100, 104], [84, 88, 92], on="I")
    for host in "ABCDEFGH":
        study.pair([96, 100, 104], [96, 100, 104], on=host)
    analysis = study.analysis()
    assert analysis.gate().outcome == "inconclusive"
    assert said(analysis) == ("inconclusive", "speed may fall 12.0 % on I, while the rest holds.")


def test_a_small_loss_on_single_runs_says_that_the_gate_passes():
    study = Study()
    for depth, after in ((1, 93), (8, 100), (64, 100)):
        study.pair([100], [after], FIO["read_iops"], work=io(queue_depth=depth))
    analysis = study.analysis()
    verdict, sentence = said(analysis)
    assert (analysis.gate().outcome, verdict) == ("pass", "inconclusive")
    assert "may fall 7.0 %" in sentence
    assert sentence.endswith("; this does not hold up the gate.")


def test_a_state_in_which_everything_failed_is_not_waited_for():
    answer = Study().pair(runs(100), FAILED).analysis().answer()
    assert answer.sentences[0] == "Every run in “Post” failed, so there is nothing to compare."


@pytest.mark.parametrize(
    ("budget", "after", "sentence"),
    [
        (
            Budget(1),
            98,
            "speed holds (−2.0 %); but a loss of 2.0 % in Score is over the budget of 1 %.",
        ),
        (
            Budget(metric=SCORE.key, at_least=120),
            100,
            "speed holds; but Score is 100 points, and its budget is at least 120 points.",
        ),
        (Budget(10), 95, "speed falls 5.0 %; this is within the budget."),
    ],
)
def test_the_first_sentence_knows_the_budgets(budget, after, sentence):
    assert said(with_budgets(Study().pair(runs(100), runs(after)), budget)) == ("worse", sentence)


def test_a_budget_on_what_a_filter_leaves_out_is_no_objection():
    study = level().pair(runs(5), runs(5), metric("iops", category="storage"))
    analysis = with_budgets(study, Budget(1, "storage"))
    assert analysis.answer(where=Filter(category="cpu")).verdict == "unchanged"


def test_random_studies_get_one_story():
    for seed in (*range(STUDIES), *ONCE_APART):
        analysis = random_study(seed)
        budgets = [Budget(*each) for each in analysis.dataset.budgets]
        report = build_report(analysis, BRIEF, sections=False)
        outcomes = {it: analysis.gate(budgets, None, it).outcome for it in analysis.candidates}
        if not outcomes:
            continue
        worst, standing = min(outcomes.values(), key=list(EXIT_CODES).index), assessment(analysis)
        plain = {analysis.gate((), None, it).outcome for it in outcomes}
        is_confirmed = "regression" in (worst, *plain)
        stories = [
            (worst, standing["verdict"], standing["headline"]),
            (worst, report.verdict, report.answer[0]),
        ]
        for state, outcome in outcomes.items():
            answer = analysis.answer(None, state)
            stories.append((outcome, answer.verdict, answer.sentences[0]))
        for outcome, verdict, sentence in stories:
            case = seed, outcome, verdict, sentence
            if outcome == "pass":
                assert verdict != "worse" or "within the budget" in sentence, case
            else:
                assert verdict not in ("unchanged", "better"), case
                assert "unchanged" not in sentence, case
            assert verdict != "worse" or is_confirmed, case
            assert outcome != "pass" or "may " not in sentence or PASSES.search(sentence), case
            assert outcome != "regression" or verdict in ("worse", "unpaired"), case
        assert worst == "pass" or report.headline not in GOOD_NEWS, seed
        assert worst == "pass" or "unchanged" not in report.headline, seed


def months(*levels):
    study = Study()
    for month, each in enumerate(levels):
        study.add(f"m{month}", runs(each))
    return study


def test_a_history_is_not_unchanged_while_its_newest_state_fails_the_gate():
    analysis = history_of(months(100, 101, 99, 100.5, 99.5, 100, 101, 99, 96.2))
    assert not analysis.history().events
    assert analysis.gate_against_previous().outcome == "regression"
    lead = "A loss of 3.8 % in Score in “m8” is over the budget of 3 %"
    assert (analysis.answer().verdict, analysis.answer().sentences[0]) == (
        "inconclusive",
        f"{lead}.",
    )
    assert build_report(analysis, BRIEF).headline == lead


def test_a_history_is_not_unchanged_over_a_test_that_always_fails():
    study = months(100, 100.1, 99.9, 100, 100.1, 100)
    for month in range(6):
        study.add(f"m{month}", FAILED, IMPORT)
    answer = history_of(study).answer()
    assert answer.verdict == "inconclusive"
    assert answer.sentences[0] == "Import on A has failed since m0."
