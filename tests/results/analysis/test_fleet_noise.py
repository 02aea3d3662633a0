"""Noise from peers and from history: in pairs, summaries, the answer and the gate."""

from dataclasses import replace

import pytest

from results.analysis.budgets import Budget
from results.analysis.history.simulation import Planted
from results.analysis.model import AnalysisError
from results.analysis.study import Analysis
from results.reports.building import build_report
from tests.results.analysis import fleets
from tests.results.analysis.building import Study
from tests.results.analysis.fleets import simulate
from tests.results.reports.awkward import BRIEF

MODEL = Planted("step", 1, "storage", -8, model="R650")
HOST = Planted("step", 1, "storage", -20, hosts=(3,))


def acknowledging(data, wanted=lambda event: True):
    events = filter(wanted, Analysis(data).history().events)
    return Analysis(replace(data, acknowledged={event.key: "Accepted" for event in events}))


@pytest.mark.parametrize(
    ("case", "outcomes"),
    [
        ("two quiet months", {"pass"}),
        ("the last month of a quiet year", {"pass"}),
        ("a model's step in its month", {"regression"}),
        ("the fleet's step in its month", {"regression"}),
        ("a host's step in its month", {"regression"}),
        ("a third of the hosts 8 % down", {"regression", "inconclusive"}),
    ],
)
def test_the_gate_on_simulated_fleets(case, outcomes):
    assert {fleets.GATE_CASES[case](seed) for seed in range(8)} <= outcomes


def test_chance_explains_the_pairs_that_move_in_a_quiet_fleet():
    found = [fleets.two_months(seed).comparison() for seed in range(10)]
    moved = sum(each.counts["worse"] + each.counts["better"] for each in found)
    assert moved == pytest.approx(sum(each.by_chance for each in found), rel=0.4)


def test_a_quiet_fleet_is_unchanged_on_every_host():
    analysis = fleets.two_months(0)
    assert analysis.answer().verdict == "unchanged"
    assert {each.verdict for each in analysis.summaries()} == {"unchanged", "inconclusive"}


@pytest.mark.parametrize(("step", "who"), [(MODEL, "the 13 R650 hosts"), (HOST, "hv04")])
def test_the_answer_and_the_gate_name_who_lost(step, who):
    analysis = fleets.two_months(0, step)
    assert f"storage on {who} falls" in analysis.answer().sentences[0]
    assert [it.system for it in analysis.gate().checks if it.outcome == "regression"] == [who]


def test_a_third_of_a_large_fleet_fails_though_its_mean_is_within_budget():
    gate = fleets.two_months(1, fleets.a_third(1, 300), hosts=300).gate([Budget(4)])
    assert gate.outcome == "regression"
    assert gate.checks[0].loss_pct == pytest.approx(8, abs=1.5)


def test_ten_hosts_with_one_run_each_give_an_interval():
    (row,) = (
        each
        for each in fleets.two_months(1, MODEL, hosts=30).grouped("Model")
        if (each.attributes, each.category) == ({"model": "R650"}, "storage")
    )
    low, high = row.interval_pct
    assert (row.systems, row.verdict) == (10, "worse")
    assert -12 < low < -8 < high < -4


def test_an_unknown_attribute_is_refused():
    with pytest.raises(AnalysisError, match="“model” and “site”"):
        fleets.two_months(0).grouped("rack")


def test_a_host_with_many_guests_counts_once():
    study = Study()
    for host in range(8):
        for guest in range(20 if host == 0 else 1):
            study.pair(100, 50 if host == 0 else 100, on=f"h{host}/g{guest}")
    (rollup,) = study.analysis().rollups()
    assert rollup.performance_pct == pytest.approx(100 * (0.5 ** (1 / 8) - 1))


def test_a_metrics_budget_is_judged_over_the_fleet():
    budget = [Budget(3, metric="4k_random_read"), Budget(50)]
    assert fleets.two_months(0).gate(budget).outcome == "pass"
    assert fleets.two_months(0, MODEL).gate(budget).outcome == "regression"


def test_one_machine_takes_its_noise_from_its_history():
    analysis = Analysis(simulate(0, hosts=1, months=30).dataset())
    rows = [row for state in analysis.candidates for row in analysis.comparison(None, state).rows]
    assert min(row.interval_pct[1] - row.interval_pct[0] for row in rows) > 6


def test_against_previous_forgets_an_old_step_and_ignores_later_ones():
    analysis = Analysis(simulate(0, (replace(MODEL, month=6),)).dataset())
    gates = [analysis.gate_against_previous(candidate=f"2026-0{month}") for month in (6, 7, 8)]
    assert [gate.outcome for gate in gates] == ["pass", "regression", "pass"]
    assert (gates[1].baseline, analysis.gate().outcome) == ("2026-06", "regression")


def test_against_previous_is_against_the_level_not_one_lucky_state():
    study = Study()
    for build, value in enumerate([100, 101, 99, 100.5, 99.5, 100, 101, 125, 100]):
        study.add(f"b{build}", value)
    assert study.analysis().gate_against_previous().outcome == "pass"


def test_a_new_host_passes_a_returning_one_is_checked_and_a_missing_one_holds_up():
    def outcome(*planted, absent):
        fleet = simulate(0, planted)
        fleet.measured[3, absent] = False
        return Analysis(fleet.dataset()).gate_against_previous().outcome

    assert outcome(absent=slice(11)) == "pass"
    assert outcome(replace(HOST, month=11), absent=10) == "regression"
    assert outcome(absent=11) == "inconclusive"


def test_the_first_state_has_nothing_before_it():
    gate = fleets.two_months(0).gate_against_previous(candidate="2026-01")
    assert (gate.outcome, gate.baseline) == ("inconclusive", None)


def test_an_acknowledged_event_no_longer_fails_but_another_in_its_state_does():
    data = simulate(0, (replace(MODEL, month=11), replace(HOST, month=11, hosts=(1,)))).dataset()
    everything = acknowledging(data)
    assert everything.gate_against_previous().outcome == everything.gate().outcome == "pass"
    assert "Accepted" in everything.gate().checks[-1].message
    gate = acknowledging(data, lambda event: not event.host).gate_against_previous()
    assert [check.system for check in gate.checks if check.outcome != "pass"] == ["hv02"]


def test_acknowledged_steps_and_drifts_are_not_counted_against_the_baseline():
    data = fleets.fleet_of(0, planted=True).dataset()
    assert (Analysis(data).gate().outcome, acknowledging(data).gate().outcome) == (
        "regression",
        "pass",
    )


def test_a_step_that_takes_a_second_state_to_show_fails_then():
    study = Study()
    for build, value in enumerate([100, 102, 98, 101, 99] * 4 + [95.5, 93, 93.5, 93, 93.4]):
        study.add(f"b{build}", value)
    analysis = study.analysis()
    (event,) = analysis.history().events
    gates = {n: analysis.gate_against_previous(candidate=f"b{n}").outcome for n in range(20, 25)}
    first = min(n for n in gates if analysis.history().until(f"b{n}").events)
    assert int(event.state[1:]) < first
    assert (gates[first], gates[24]) == ("regression", "pass")


def test_an_early_step_fails_once():
    study = Study()
    for build, value in enumerate([1000, 1001, 500, 501]):
        study.add(f"b{build}", value)
    gates = (study.analysis().gate_against_previous(candidate=f"b{n}") for n in (1, 2, 3))
    assert [gate.outcome for gate in gates] == ["pass", "regression", "pass"]


def test_a_small_fleet_is_not_unchanged_while_a_third_of_it_holds_up_the_gate():
    third = Planted("step", 1, "storage", -10, hosts=(0, 4, 7, 11))
    found = [fleets.two_months(seed, third, hosts=12) for seed in range(10)]
    held_up = [each for each in found if each.gate().outcome != "pass"]
    assert len(held_up) >= 9
    assert {each.answer().verdict for each in held_up} <= {"worse", "inconclusive"}


def test_page_one_names_the_group_that_drags_a_fleets_average_down():
    analysis = fleets.two_months(0, Planted("step", 1, "storage", -20, model="R650"))
    assert build_report(analysis, BRIEF).headline.endswith("% worse on R650 (13 systems)")


def test_a_few_hosts_that_agree_by_chance_do_not_make_the_others_stand_out():
    outcomes = [fleets.two_months(seed, hosts=8).gate().outcome for seed in range(40)]
    assert "regression" not in outcomes
