"""Events: each cause once, with its scope, its state and its size."""

import re
from dataclasses import replace

import numpy as np
import pytest

from results.analysis.history.simulation import Planted
from results.analysis.study import Analysis
from tests.results.analysis import fleets
from tests.results.analysis.building import TIME, Study, metric, system, workload
from tests.results.analysis.disks import FIO, io
from tests.results.analysis.fleets import simulate
from tests.results.analysis.histories import (
    STORAGE,
    accepting,
    disks,
    history_of,
    machine,
    noisy,
    on_hosts,
    steady,
)


def summed_up(analysis):
    return sorted((event.kind, event.state) for event in analysis.history().events)


@pytest.mark.parametrize("rough", [False, True])
def test_planted_events_are_found_and_little_else(rough):
    scores = [fleets.score(fleets.fleet_of(seed, planted=True, rough=rough)) for seed in range(10)]
    assert sum(len(missed) for missed, _ in scores) <= 1
    assert sum(event.kind != "suspect" for _, others in scores for event in others) <= 1 + rough


@pytest.mark.parametrize(("rough", "most"), [(False, 1), (True, 3)])
def test_quiet_fleets_seldom_have_an_event(rough, most):
    quiet = (fleets.fleet_of(seed, planted=False, rough=rough) for seed in range(20))
    assert sum(bool(fleets.events_of(fleet)) for fleet in quiet) <= most


def test_an_event_has_its_size_and_leads_the_answer():
    analysis = Analysis(simulate(0, (STORAGE,)).dataset())
    (event,) = analysis.history().events
    low, high = event.interval_pct
    assert -10 < low < -8 < high < -6
    size = f"{-event.performance_pct:.1f} %"
    assert analysis.answer().text == (
        f"Storage on the 13 R650 hosts has been {size} slower since 2026-07."
    )
    assert analysis.answer().verdict == "worse"


def test_a_quiet_history_says_so():
    answer = Analysis(simulate(0).dataset()).answer()
    assert answer.text.startswith("Performance is unchanged on 40 hosts from 2026-01 to 2026-12")
    assert answer.verdict == "unchanged"


def test_of_names_for_the_same_systems_the_fleet_is_first_then_a_typed_attribute():
    data = simulate(0, (STORAGE, Planted("step", 3, "memory", -6))).dataset()
    named = {
        each: {"family": own["model"].lower(), "owner": "ops", "model": own["model"]}
        for each, own in data.attributes.items()
    }
    data = replace(data, attributes=named, automatic=frozenset({"family"}))
    scopes = {it.categories: it.attributes for it in Analysis(data).history().events}
    assert scopes == {("storage",): {"model": "R650"}, ("memory",): {}}


def test_one_cause_in_two_categories_is_one_event():
    (event,) = fleets.events_of(simulate(0, (STORAGE, replace(STORAGE, category="cpu"))))
    assert sorted(event.categories) == ["cpu", "storage"]


def test_hosts_that_nothing_names_are_one_event():
    step = replace(fleets.a_third(0), month=6)
    (event,) = fleets.events_of(simulate(0, (step,)))
    assert {each.host for each in event.systems} == {f"hv{n + 1:02}" for n in step.hosts}
    assert "13 of 40 hosts" in event.text


def test_a_host_that_falls_further_than_its_group_is_an_event_of_its_own():
    worse = Planted("step", 6, "storage", -25, hosts=(1,))
    events = fleets.events_of(simulate(0, (STORAGE, worse)))
    assert {(it.host, it.attributes.get("model")) for it in events} == {
        ("hv02", None),
        (None, "R650"),
    }


@pytest.mark.parametrize(("month", "is_open"), [(5, False), (11, True)])
def test_one_bad_state_is_a_suspect(month, is_open):
    bad_days = tuple(Planted("suspect", month, "cpu", -30, hosts=(host,)) for host in (4, 9))
    events = fleets.events_of(simulate(0, bad_days))
    assert sorted((it.kind, it.host, it.open) for it in events) == [
        ("suspect", "hv05", is_open),
        ("suspect", "hv10", is_open),
    ]
    assert all(it.text.startswith("CPU on") for it in events)


def test_hosts_that_join_or_leave_move_no_trend():
    fleet = simulate(0)
    fleet.values[:10] *= 3
    fleet.measured[:10, :6] = fleet.measured[10:20, 8:] = False
    history = Analysis(fleet.dataset()).history()
    assert not history.events
    for line in history.trends("model"):
        assert max(map(abs, line.performance_pct)) < 3


def test_a_trend_shows_its_groups_step_inside_its_band():
    history = Analysis(simulate(0, (STORAGE,)).dataset()).history()
    lines = {(it.category, it.label): it for it in history.trends(history.grouping)}
    line = lines["storage", "R650"]
    assert np.mean(line.performance_pct[6:]) == pytest.approx(-8, abs=1.5)
    points = zip(line.performance_pct, line.band_pct, strict=True)
    assert all(low < y < high for y, (low, high) in points)
    assert (len(line.events), lines["storage", "R740"].events) == (1, ())


@pytest.mark.parametrize(("slowed", "guest"), [("abc", None), ("b", "b")])
def test_an_event_is_a_hosts_or_a_guests(slowed, guest):
    study = Study()
    for seed, (host, name) in enumerate((host, name) for host in "xyz" for name in "abc"):
        after = 85 if host == "y" and name in slowed else 100
        machine(noisy([100] * 5 + [after] * 5, seed), study=study, on=f"{host}/{name}")
    (event,) = history_of(study).history().events
    assert (event.host, event.guest, event.state) == ("y", guest, "b5")


def test_a_build_machine_with_hundreds_of_states():
    levels = np.full(400, 100.0)
    levels[60:] *= 1.1
    levels[150:156] *= 1.15
    levels[350] *= 1.4
    analysis = history_of(machine(noisy(levels), TIME))
    assert summed_up(analysis) == [
        ("step", "b150"),
        ("step", "b156"),
        ("step", "b60"),
        ("suspect", "b350"),
    ]
    assert [event.state for event in analysis.history().events if event.open] == ["b60"]


@pytest.mark.parametrize(
    ("values", "event"),
    [
        ([100, 100.3, 80, 80.2], ("step", "b2")),
        ([100, 80, 80.3, 80.1], ("step", "b1")),
        ([100, 100.2, 99.9, 80], ("suspect", "b3")),
        ([100, 95, 90, 85], ("drift", "b0")),
    ],
)
def test_four_states_are_enough_for_a_plain_change(values, event):
    assert summed_up(history_of(machine(values))) == [event]


def test_results_that_part_are_not_lost_in_their_average():
    study = machine(noisy([100] * 6 + [125] * 6), metric("reads"))
    machine(noisy([100] * 6 + [80] * 6, 1), metric("writes"), study)
    loss, gain = history_of(study).history().events
    assert (loss.parts[0].results, gain.parts[0].results) == (("Writes",), ("Reads",))
    assert loss.performance_pct == pytest.approx(-20, abs=1.5)


def test_writes_are_named_as_such_and_their_tail_is_no_news():
    study = Study()
    for size in (4096, 65536):
        for way, after in (("read", 125), ("write", 75)):
            iops = noisy([100] * 6 + [after] * 6, size + after)
            work = io(way, block_size=size)
            machine(iops, FIO[f"{way}_iops"], study, work=work)
            machine([1 / each for each in iops], FIO[f"{way}_latency_p99"], study, work=work)
    first, second = history_of(study).answer().sentences
    assert re.fullmatch(r"Writes on A have been 2[45]\.\d % slower since b6\.", first)
    assert second.startswith("Reads on A have been")


def test_a_tail_is_followed_beside_the_average():
    study = machine(noisy([100] * 12))
    machine(noisy([2] * 6 + [20] * 6, 1), metric("latency_p99", better="lower"), study)
    (event,) = history_of(study).history().events
    assert (event.state, event.parts[0].results) == ("b6", ("Latency p99",))
    assert event.text.endswith("times as high since b6.")


def test_a_line_goes_on_under_a_workload_that_compares_but_not_under_a_new_generation():
    def events(**later):
        study = Study()
        for build, value in enumerate(noisy([100] * 6 + [80] * 6)):
            labels = {"work": workload(block_size=4096, pattern="random"), "generation": "9"}
            study.add(f"b{build}", value, **labels | (later if build > 5 else {}))
        return summed_up(history_of(study))

    recorded = workload(block_size=4096, pattern="random", threads=1)
    assert events(work=recorded) == [("step", "b6")]
    assert events(generation="10") == []


def test_an_event_names_the_facts_that_changed_there_its_own_first():
    data = simulate(0, (STORAGE,)).dataset()
    facts = {
        (each, state): {
            "os_build": str(month),
            "microcode": "0x2c" if month >= 6 and own["model"] == "R650" else "0x2b",
            "cores": "32",
        }
        for each, own in data.attributes.items()
        for month, state in enumerate(data.states)
    }
    (event,) = Analysis(replace(data, system_facts=facts)).history().events
    assert event.facts_text == "Microcode went from 0x2b to 0x2c. OS build went from 5 to 6."


def test_a_guests_event_sees_its_hosts_facts():
    study = machine(noisy([100] * 4 + [80] * 4), on="x/a")
    facts = {(system("x"), f"b{n}"): {"bios": "2" if n > 3 else "1"} for n in range(8)}
    (event,) = history_of(study, system_facts=facts).history().events
    assert [fact.name for fact in event.facts] == ["bios"]


@pytest.mark.parametrize("others", [[100] * 7, [125]])
def test_one_targets_loss_is_not_lost_among_the_others(others):
    answer = history_of(disks(80, *others)).answer()
    assert answer.verdict == "worse"
    assert re.match(r"Score \(d0\) on A has been (19|20)\.\d % worse since b6", answer.text)


def test_targets_that_move_together_are_one_event_whatever_each_host_calls_them():
    study = Study()
    for seed, (host, disk) in enumerate((host, disk) for host in "wxyz" for disk in "12"):
        machine(noisy([100] * 6 + [80] * 6, seed), study=study, on=host, target=host + disk)
    history = history_of(study).history()
    assert [event.text[:18] for event in history.events] == ["CPU on all 4 hosts"]
    assert len(list(history.results())) == 2


@pytest.mark.parametrize(("value", "outcome"), [(50, "regression"), (100, "pass")])
def test_a_test_that_skipped_the_previous_state_is_not_new_to_the_gate(value, outcome):
    study = machine(noisy([100] * 9, 0, 0.003))
    machine(noisy([100] * 3, 1, 0.003), metric("retired"), study)
    machine(noisy([100] * 3, 2, 0.003), metric("weekly"), study).add("b8", value, metric("weekly"))
    assert history_of(study).gate_against_previous().outcome == outcome


@pytest.mark.parametrize("results", [1, 3])
def test_a_drift_that_bends_has_its_whole_size(results):
    study = Study()
    for seed in range(results):
        machine(noisy(np.linspace(100, 50, 36), seed, 0.003), metric(f"m{seed}"), study)
    (event,) = history_of(study).history().events
    assert (event.kind, event.state, event.until) == ("drift", "b0", "b35")
    assert event.performance_pct == pytest.approx(-50, abs=3)


def test_results_that_fall_by_very_different_sizes_are_not_given_one_figure():
    study = machine(steady([100] * 6 + [50] * 6))
    for seed, (key, after) in enumerate(zip("stuvwx", [94, *[100] * 5], strict=True), 1):
        machine(steady([100] * 6 + [after] * 6, seed), metric(key), study)
    (event,) = history_of(study).history().events
    assert re.match(r"Score on A has been (49|50)\.\d % worse since b6, with S [56]\.", event.text)
    assert accepting(study, event).gate().outcome == "pass"
    for seed, key in enumerate(["score", *"stuvwx"]):
        for build, value in enumerate(steady([100] * 4, seed), 12):
            study.add(f"b{build}", value, metric(key))
    assert history_of(study).answer().text.startswith("No event is open")


@pytest.mark.parametrize("hosts", [1, 10])
@pytest.mark.parametrize("results", [1, 3])
def test_steps_below_the_threshold_add_up(hosts, results):
    study = Study()
    for key in "xyz"[:results]:
        on_hosts([100] * 6 + [97.6] * 12 + [95.2] * 6, hosts, study, what=metric(key))
    (event,) = history_of(study).history().events
    assert re.fullmatch(r"CPU on .* has drifted [45]\.\d % slower from b5 to b18\.", event.text)
    assert history_of(study).gate().outcome == "regression"
    assert accepting(study, event).gate().outcome == "pass"


def test_small_steps_that_undo_each_other_are_no_event():
    assert not history_of(on_hosts(([100] * 4 + [97.6] * 4) * 2)).history().events
