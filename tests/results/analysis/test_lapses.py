"""Zeros, bounds and failures that last in a history: told as events, and acknowledged as such."""

import pytest

from results.analysis.budgets import Budget
from results.reports.brief import Brief
from results.reports.building import build_report
from tests.results.analysis.building import metric
from tests.results.analysis.histories import accepted_now, history_of, machine, steady

OTHER, ERRORS = metric("other"), metric("errors", better="lower", unit="count")
P99 = metric("latency_p99", better="lower", role="detail")
SOME_FAIL, NONE_FAIL = [100.1, 99.9, "failed"], [100.1, 99.9, 100]
LAPSES = [
    (OTHER, 100, 0, "zero", "Other on A has been worse since b8: 0"),
    (ERRORS, 0, 50, "zero", "Errors on A has been worse since b8: 50"),
    (ERRORS, [0, 0, 0], [0, 2, 9], "zero", "Errors on A has been worse since b8: 3.667"),
    (OTHER, ">200", 120, "bound", "Other on A has been worse since b8: 120"),
    (ERRORS, 50, ">300", "bound", "Errors on A has been worse since b8: "),
    (OTHER, NONE_FAIL, [100, 100, 0], "zero", "Other on A has been worse since b8: 66.67"),
    (P99, 50, ">300", "bound", "Latency p99 on A has been worse since b8: "),
    (OTHER, 100, "failed", "failure", "Other on A has failed since b8."),
    (OTHER, NONE_FAIL, SOME_FAIL, "failure", "Other on A has failed in some runs since b8."),
]


def beside_a_score(values, what=OTHER, study=None, on="A"):
    study = machine(steady([100] * len(values)), study=study, on=on)
    return machine(values, what, study, on=on)


def outcomes(analysis):
    gates = analysis.gate(), analysis.gate_against_previous()
    return analysis.answer().verdict, *(gate.outcome for gate in gates)


@pytest.mark.parametrize(("what", "before", "after", "kind", "text"), LAPSES)
def test_a_lapse_is_an_event_and_holds_nothing_once_acknowledged(what, before, after, kind, text):
    study = beside_a_score([before] * 8 + [after] * 2, what)
    analysis = history_of(study)
    (event,) = analysis.history().events
    assert (event.kind, event.state, event.open) == (kind, "b8", True)
    assert analysis.answer().text == event.text
    assert event.text.startswith(text)
    assert [line.events for line in analysis.history().trends()] == [(event,)]
    assert analysis.answer().verdict in ("worse", "inconclusive")
    assert analysis.gate().outcome != "pass"
    assert event.text in str(build_report(analysis, Brief(title="Fleet", dateline="Today")))

    later = beside_a_score([before] * 8 + [after] * 5, what)
    for each in (study, later):
        known = history_of(each, acknowledged=accepted_now(study))
        assert outcomes(known) == ("unchanged", "pass", "pass")
        assert known.answer().text.startswith("No event is open")
        assert known.gate([Budget(5, metric=what.key)]).outcome == "pass"
        assert "acknowledged" in [check.name for check in known.gate().checks]
        assert known.gate_against_previous(candidate="b8").outcome == "pass"


@pytest.mark.parametrize(("what", "before", "after"), [each[:3] for each in LAPSES])
def test_no_key_figure_is_unchanged_by_leaving_a_lapse_out(what, before, after):
    study = beside_a_score([before] * 8 + [after] * 2, what)
    machine(steady([100] * 10), metric("copy", category="memory"), study)
    for known in ({}, accepted_now(study)):
        analysis = history_of(study, acknowledged=known)
        report = build_report(analysis, Brief(title="Fleet", dateline="Today"))
        assert {it.label: (it.detail, it.figure.verdict) for it in report.figures} == {
            "CPU since b0": ("Does not count event A", "inconclusive"),
            "Memory since b0": ("", "unchanged"),
        }


@pytest.mark.parametrize(("what", "before", "after"), [each[:3] for each in LAPSES])
def test_a_lapse_that_is_over_is_no_event(what, before, after):
    analysis = history_of(beside_a_score([before] * 6 + [after] * 3 + [before] * 2, what))
    assert not analysis.history().events


@pytest.mark.parametrize(
    ("what", "before", "after", "then"),
    [
        (OTHER, ">200", 120, 90),
        (OTHER, ">200", 120, 0),
        (OTHER, ">200", 120, "failed"),
        (OTHER, 100, "failed", 0),
        (OTHER, 100, "failed", 50),
        (OTHER, 100, 0, "failed"),
        (OTHER, NONE_FAIL, SOME_FAIL, ["failed"] * 3),
        (OTHER, NONE_FAIL, SOME_FAIL, [50.1, 49.9, "failed"]),
        (ERRORS, 0, 50, 500),
        (ERRORS, [0, 0, 0], [0, 2, 9], [0, 200, 900]),
        (ERRORS, 50, ">300", ">900"),
    ],
)
def test_an_acknowledged_lapse_excuses_nothing_worse(what, before, after, then):
    values = [before] * 6 + [after] * 4
    known = accepted_now(beside_a_score(values, what))
    study = beside_a_score(values + [then] * 3, what)
    verdict, gate, _ = outcomes(history_of(study, acknowledged=known))
    assert verdict != "unchanged"
    assert gate != "pass"
    renewed = history_of(study, acknowledged=accepted_now(study))
    assert outcomes(renewed)[:2] == ("unchanged", "pass")


@pytest.mark.parametrize("after", [0, "failed"])
@pytest.mark.parametrize("since", [6, 8])
@pytest.mark.parametrize(("on", "what"), [("B", OTHER), ("A", metric("third"))])
def test_an_acknowledged_lapse_excuses_no_other_system_or_result(after, since, on, what):
    study = beside_a_score([100] * 6 + [after] * 4)
    known = accepted_now(study)
    beside_a_score([100] * since + [after] * (10 - since), what, study, on)
    analysis = history_of(study, acknowledged=known)
    assert analysis.answer().verdict != "unchanged"
    assert analysis.gate().outcome != "pass"


def test_a_step_and_a_zero_in_one_state_are_acknowledged_apart():
    study = machine([100] * 6 + [0] * 4, OTHER, machine(steady([100] * 6 + [80] * 4)))
    events = history_of(study).history().events
    assert len({event.id for event in events}) == 2
    for event in events:
        analysis = history_of(study, acknowledged={event.key: "Known"})
        assert [it.id for it in analysis.history().events if it.acknowledged] == [event.id]
        assert not any(it.outgrew for it in analysis.history().events)
        assert analysis.gate().outcome == "regression"


def test_an_acknowledged_zero_still_misses_a_budget_on_its_value():
    study = beside_a_score([100] * 6 + [0] * 4)
    analysis = history_of(study, acknowledged=accepted_now(study))
    assert analysis.gate([Budget(None, metric="other", at_least=50)]).outcome == "regression"


def test_a_test_that_fails_across_a_fleet_is_one_event_with_its_headline():
    study = None
    for host in range(10):
        study = beside_a_score([100] * 6 + ["failed"] * 3, metric(tool="x"), study, f"h{host}")
        overall = metric("overall", tool="x", role="headline")
        machine([100] * 6 + ["failed"] * 3, overall, study, on=f"h{host}")
    assert history_of(study).answer().text == (
        "Score on h0 has failed since b6, one of 20 such results on all 10 hosts."
    )
    known = history_of(study, acknowledged=accepted_now(study))
    assert outcomes(known) == ("unchanged", "pass", "pass")


@pytest.mark.parametrize(
    ("values", "what", "state"),
    [
        (["failed"] * 8, OTHER, "b0"),
        ([0] + [100] * 4 + [0] * 3, OTHER, "b5"),
        ([50] + [0] * 4 + [50] * 3, ERRORS, "b5"),
        ([100] * 4 + [0, [], 0, 0], OTHER, "b4"),
        ([100] * 4 + [0, "failed", 0, 0], OTHER, "b4"),
        ([5] * 4 + [0] + [5] * 3, ERRORS, None),
        ([185] * 4 + [">200"] + [185] * 3, OTHER, None),
        ([100] * 4 + [0] * 4, ERRORS, None),
        ([100] * 4 + [">200"] * 4, OTHER, None),
        ([100] * 4 + ["failed"] * 2 + [[]] * 2, OTHER, None),
        ([SOME_FAIL] * 8, OTHER, None),
        ([100] * 4 + [">110"] * 4, P99, None),
        ([100] * 4 + ["failed"] * 4, P99, None),
    ],
)
def test_where_a_lapse_begins(values, what, state):
    events = history_of(beside_a_score(values, what)).history().events
    assert [event.state for event in events] == [state] * bool(state)


def test_a_bound_in_every_state_is_settled_by_a_budget_on_its_value():
    analysis = history_of(beside_a_score([">200"] * 8))
    assert outcomes(analysis) == ("inconclusive",) * 3
    assert analysis.gate([Budget(None, metric="other", at_least=180)]).outcome == "pass"
