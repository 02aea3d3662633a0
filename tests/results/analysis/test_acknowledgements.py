"""What an acknowledged event excuses in the answer and the gate, and what it does not."""

from dataclasses import replace

import numpy as np
import pytest

from results.analysis.history.simulation import Planted
from results.analysis.study import Analysis
from tests.results.analysis import fleets
from tests.results.analysis.building import Study, metric, system
from tests.results.analysis.fleets import simulate
from tests.results.analysis.histories import (
    STORAGE,
    accepted_now,
    accepting,
    disks,
    history_of,
    machine,
    noisy,
    on_hosts,
    steady,
)

STEP = [100] * 6 + [80] * 6


def test_an_acknowledgement_outlives_new_data_and_new_names():
    lone = Planted("step", 6, "cpu", -25, hosts=(3,))
    data = simulate(0, (STORAGE, lone)).dataset()
    then = Analysis(data).history().until("2026-07").events
    assert sorted(event.kind for event in then) == ["step", "suspect"]
    renamed = {each: {"rack": own["model"], **own} for each, own in data.attributes.items()}
    known = {event.key: "Known" for event in then}
    analysis = Analysis(replace(data, attributes=renamed, acknowledged=known))
    assert [event.reason for event in analysis.history().events] == ["Known", "Known"]
    assert analysis.answer().text.startswith("No event is open")


def test_an_acknowledged_drift_excuses_no_other_result_of_the_same_name():
    study = machine(noisy(np.linspace(100, 70, 16), 1, 0.003), metric(tool="one"))
    machine(noisy([100] * 15 + [85], 2, 0.003), metric(tool="two"), study)
    for seed, key in enumerate("wxyz", 3):
        machine(noisy([100] * 16, seed, 0.003), metric(key, tool="two"), study)
    (drift,) = (each for each in history_of(study).history().events if each.kind == "drift")
    gate = history_of(study, acknowledged={drift.key: "Known"}).gate(baseline="b0")
    assert gate.outcome == "regression"


def test_an_acknowledgement_excuses_its_own_target_and_no_other():
    study = disks(60, 100)
    (event,) = history_of(study).history().events
    assert accepting(study, event).gate().outcome == "pass"
    study.add("b12", 60, target="d0").add("b12", 88, target="d1")
    assert accepting(study, event).gate().outcome == "regression"


def test_an_acknowledgement_covers_one_of_two_events_on_much_the_same_hosts():
    study = Study()
    for host in range(20):
        after = 60 if host < 16 else 93
        machine(noisy([100] * 6 + [after] * 6, host, 0.005), study=study, on=f"h{host}")
    named = {system(f"h{host}"): {"model": "X"} for host in range(16)}
    events = history_of(study, attributes=named).history().events
    assert len(events) == 2
    for event in events:
        analysis = accepting(study, event, attributes=named)
        assert [it.key for it in analysis.history().events if it.acknowledged] == [event.key]
        assert analysis.gate().outcome == "regression"


@pytest.mark.parametrize(
    ("after", "labels"),
    [
        (50, {"load": "Busy"}),
        (94, {"load": "Busy"}),
        (50, {"what": metric("copy", category="memory")}),
        (50, {"what": metric("new")}),
        (86, {"what": metric("new")}),
        (94, {"target": "new"}),
    ],
)
def test_an_acknowledgement_excuses_no_loss_that_arrives_after_it(after, labels):
    study = machine(steady([100] * 6 + [94] * 6))
    for seed, key in enumerate("stuvwxyz", 2):
        machine(steady([100] * 6 + [94] * 6, seed), metric(key), study)
    known = accepted_now(study)
    assert history_of(study, acknowledged=known).gate().outcome == "pass"
    machine(steady([100] * 6 + [after] * 6, 1), study=study, **labels)
    analysis = history_of(study, acknowledged=known)
    assert (analysis.answer().verdict, analysis.gate().outcome) == ("worse", "regression")
    assert history_of(study, acknowledged=accepted_now(study)).gate().outcome == "pass"


def test_a_drift_that_goes_on_opens_again_but_its_earlier_gate_still_passes():
    values = steady(100 * 0.98 ** np.arange(36))
    analysis = history_of(machine(values), acknowledged=accepted_now(machine(values[:7])))
    assert (analysis.answer().verdict, analysis.gate().outcome) == ("worse", "regression")
    assert analysis.gate(candidate="b6").outcome == "pass"


@pytest.mark.parametrize("state", ["b8", "b9"])
@pytest.mark.parametrize(("again", "outcome"), [(30, "regression"), (90, "pass")])
def test_an_acknowledged_suspect_holds_unless_it_is_worse_when_run_again(state, again, outcome):
    study = machine(steady([100] * 8 + [90]))
    known = accepted_now(study)
    analysis = history_of(study.add(state, again, file="again"), acknowledged=known)
    assert any(event.open for event in analysis.history().events) == (outcome != "pass")
    assert (analysis.gate().outcome == "pass") == (outcome == "pass")


@pytest.mark.parametrize("seed", range(3))
def test_later_states_alone_open_no_acknowledged_step_again(seed):
    data = fleets.fleet_of(seed, planted=True, rough=True).dataset()
    for state in data.states[3:-1:2]:
        then = Analysis(data).history().until(state).events
        known = {event.key: "Known" for event in then if event.kind != "drift"}
        now = Analysis(replace(data, acknowledged=known)).history().events
        assert not any(event.outgrew for event in now)


def test_an_acknowledgement_without_sizes_covers_no_loss():
    study = machine(steady([100] * 6 + [50] * 6))
    (key,) = (replace(key, sizes=()) for key in accepted_now(study))
    analysis = history_of(study, acknowledged={key: "Known"})
    assert (analysis.answer().verdict, analysis.gate().outcome) == ("worse", "regression")
    assert analysis.history().events[0].outgrew == key


def test_two_events_that_differ_only_in_their_load_are_acknowledged_apart():
    study = machine(steady([100] * 6 + [90] * 6))
    known = accepted_now(study)
    machine(steady([100] * 6 + [50], 1), study=study, load="Busy")
    suspect, step = history_of(study, acknowledged=known).history().events
    assert (suspect.open, suspect.outgrew, step.acknowledged) == (True, None, True)
    assert suspect.id != step.id


def test_a_gate_passes_between_the_recovery_of_most_hosts_and_that_of_the_last():
    study = machine(noisy([100] * 4 + [80] * 8 + [100] * 4), on="left")
    for host in range(9):
        machine(noisy([100] * 4 + [80] * 4 + [100] * 8, host + 1), study=study, on=f"h{host}")
    (then,) = history_of(study).history().until("b7").events
    analysis = accepting(study, then)
    assert {analysis.gate(candidate=f"b{n}").outcome for n in range(4, 16)} == {"pass"}


@pytest.mark.parametrize("states", [4, 6, 12])
def test_a_step_after_the_first_state_is_excused_whole(states):
    study = machine(steady([100] + [70] * (states - 1)))
    assert history_of(study, acknowledged=accepted_now(study)).gate().outcome == "pass"


@pytest.mark.parametrize(
    ("seen", "now", "outcome"),
    [(1, 2, "regression"), (3, 20, "regression"), (9, 13, "regression"), (9, 12, "pass")],
)
def test_an_acknowledgement_on_a_few_hosts_does_not_speak_for_a_fleet(seen, now, outcome):
    study = on_hosts(STEP, seen)
    known = accepted_now(study)
    analysis = history_of(on_hosts(STEP, now - seen, study, first=seen), acknowledged=known)
    assert analysis.gate().outcome == outcome
    assert (analysis.answer().verdict == "worse") == (outcome == "regression")
    assert history_of(study, acknowledged=accepted_now(study)).gate().outcome == "pass"


def test_hosts_that_join_after_a_step_do_not_open_it_again():
    study = on_hosts(STEP, 3)
    known = accepted_now(study)
    on_hosts([None] * 8 + [80] * 4, 17, study, first=3)
    assert [it.open for it in history_of(study, acknowledged=known).history().events] == [False]
