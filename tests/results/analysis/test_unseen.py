"""What a history must still tell where no event does."""

import pytest

from results.reports.brief import Brief
from results.reports.building import build_report
from tests.results.analysis.building import metric
from tests.results.analysis.histories import (
    accepting,
    history_of,
    machine,
    noisy,
    on_hosts,
    steady,
)


def test_states_that_all_differ_are_not_called_unchanged():
    assert history_of(machine([100, 80, 95, 60])).answer().verdict == "worse"
    wild = machine([100, 108, 93, 104, 97, 110, 92, 100])
    assert history_of(wild).answer().verdict == "inconclusive"


def test_runs_that_fail_in_the_newest_state_are_not_passed_over():
    study = machine([[100.1, 99.8, 100.3]] * 7 + [[100.2, "failed", "failed"]])
    answer = history_of(study).answer()
    assert "fails in 2 of 3 runs" in answer.sentences[0]


@pytest.mark.parametrize(
    ("before", "after", "better", "verdict"),
    [
        (100, 0, "higher", "worse"),
        (0, 50, "lower", "worse"),
        (">200", 120, "higher", "worse"),
        (100, "failed", "higher", "inconclusive"),
        (0, 0, "lower", "unchanged"),
        (100, [], "higher", "unchanged"),
    ],
)
def test_a_loss_that_no_event_can_follow_is_still_told_a_state_later(
    before, after, better, verdict
):
    study = machine(noisy([100] * 12))
    machine([before] * 9 + [after] * 3, metric("other", better=better), study)
    assert history_of(study).answer().verdict == verdict


def test_a_newest_state_in_which_everything_failed_is_not_passed_over():
    answer = history_of(machine([*noisy([100] * 8), "failed"])).answer()
    assert answer.verdict == "inconclusive"
    assert "no result in “b8”" in answer.sentences[0]


@pytest.mark.parametrize("joins", [0, 3])
@pytest.mark.parametrize(
    ("before", "after", "better"), [(100, 0, "higher"), (0, 50, "lower"), (">200", 120, "higher")]
)
def test_a_loss_that_no_event_can_follow_is_not_also_called_unchanged(before, after, better, joins):
    study, away = machine(noisy([100] * 12)), [[]] * joins
    machine(away + noisy([100] * (12 - joins), 1), study=study, on="B")
    values = away + [before] * (9 - joins) + [after] * 3
    answer = history_of(machine(values, metric("other", better=better), study, on="B")).answer()
    assert answer.verdict == "worse"
    assert "Performance is unchanged" not in answer.text


@pytest.mark.parametrize("since", [5, 9])
@pytest.mark.parametrize(
    "change", [{"generation": "10"}, {"target": "sdb"}, {"load": "Quiet"}, {"first": 10}]
)
def test_states_that_nothing_links_are_not_called_unchanged(change, since):
    labels = {"generation": "9", "target": "sda"}
    study = on_hosts([100] * since, **labels)
    on_hosts([None] * since + [60] * (10 - since), study=study, **labels | change)
    answer = history_of(study).answer()
    assert answer.verdict == "inconclusive"
    assert f"no result of CPU links b{since - 1} to b{since}" in answer.sentences[0]
    report = build_report(history_of(study), Brief(title="Fleet", dateline="Today"))
    assert "none open" not in report.headline
    if since < 9:
        assert history_of(study, baseline=f"b{since}").answer().verdict == "unchanged"


def test_hosts_that_take_turns_link_their_states():
    study = on_hosts([100] * 10, what=metric("read", category="storage"))
    on_hosts([100, None] * 5, 5, study)
    on_hosts([None, 100] * 5, 5, study, first=5)
    on_hosts([None] * 4 + [100] * 6, study=study, what=metric("copy", category="memory"))
    assert "links" not in history_of(study).answer().text


def test_a_closed_event_does_not_settle_what_noise_could_hide():
    study = machine([100, 108, 93, 104, 97, 110, 92, 100])
    machine(steady([100] * 5 + [70] * 3), metric("copy", category="memory"), study)
    (event,) = history_of(study).history().events
    assert accepting(study, event).answer().verdict == "inconclusive"


@pytest.mark.parametrize("category", ["cpu", "memory"])
@pytest.mark.parametrize(
    ("values", "verdict"),
    [([60], "unchanged"), ([60, 60.2], "unchanged"), ([60, 40], "inconclusive")],
)
def test_a_test_that_is_too_young_for_an_event_is_not_passed_over(category, values, verdict):
    study, young = machine(steady([100] * 10)), metric("young", category=category)
    answer = history_of(machine([[]] * (10 - len(values)) + values, young, study)).answer()
    assert answer.verdict == verdict
    assert "from b0 to b9" in answer.text
    assert ("Young on A is 33.3 % worse" in answer.text) == (verdict != "unchanged")
