"""Events: each cause once, with its scope, its state and its size."""

import re
from dataclasses import replace

import numpy as np
import pytest

from results.analysis.history.simulation import Planted
from results.analysis.study import Analysis
from results.reports.brief import Brief
from results.reports.building import build_report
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


def test_states_that_all_differ_are_not_called_unchanged():
    assert history_of(machine([100, 80, 95, 60])).answer().verdict == "worse"
    wild = machine([100, 108, 93, 104, 97, 110, 92, 100])
    assert history_of(wild).answer().verdict == "inconclusive"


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


def test_a_dip_that_is_over_is_named():
    answer = history_of(machine(noisy([100] * 5 + [85] * 3 + [100] * 5))).answer()
    assert answer.sentences[1].endswith("slower from b5 until b8.")
    assert answer.verdict == "unchanged"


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


def test_runs_that_fail_in_the_newest_state_are_not_passed_over():
    study = machine([[100.1, 99.8, 100.3]] * 7 + [[100.2, "failed", "failed"]])
    answer = history_of(study).answer()
    assert "fails in 2 of 3 runs" in answer.sentences[0]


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


def test_a_gain_ends_no_loss_of_another_result_of_the_same_name():
    study = machine(noisy([100] * 5 + [80] * 11, 1, 0.003), metric(tool="one"))
    machine(noisy([100] * 10 + [125] * 6, 2, 0.003), metric(tool="two"), study)
    for seed, key in enumerate("wxyz", 3):
        machine(noisy([100] * 16, seed, 0.003), metric(key, tool="two"), study)
    (loss,) = (each for each in history_of(study).history().events if each.worse)
    assert loss.open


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


@pytest.mark.parametrize("follows", [False, True])
def test_a_loss_stays_open_on_a_host_that_did_not_recover_with_the_rest(follows):
    study = machine(noisy([100] * 4 + [80] * 8 + [100 if follows else 80] * 4), on="left")
    for host in range(9):
        machine(noisy([100] * 4 + [80] * 4 + [100] * 8, host + 1), study=study, on=f"h{host}")
    analysis = history_of(study)
    still = [event.text for event in analysis.history().events if event.open and event.worse]
    assert [re.sub(r"[\d.]+ %", "N", text) for text in still] == (
        [] if follows else ["CPU on left has been N slower since b4."]
    )
    (then,) = analysis.history().until("b7").events
    analysis = accepting(study, then)
    assert analysis.answer().verdict != "worse"
    assert analysis.gate(candidate="b6").outcome == "pass"


def test_a_gain_of_the_other_results_ends_no_loss():
    study = machine(noisy([100] * 5 + [80] * 11, 0, 0.003))
    for seed, key in enumerate("xyz", 1):
        machine(noisy([100] * 10 + [135] * 6, seed, 0.003), metric(key), study)
    answer = history_of(study).answer()
    assert answer.verdict == "worse"
    assert answer.sentences[0].startswith("Score on A has been")


@pytest.mark.parametrize(("value", "outcome"), [(50, "regression"), (100, "pass")])
def test_a_test_that_skipped_the_previous_state_is_not_new_to_the_gate(value, outcome):
    study = machine(noisy([100] * 9, 0, 0.003))
    machine(noisy([100] * 3, 1, 0.003), metric("retired"), study)
    machine(noisy([100] * 3, 2, 0.003), metric("weekly"), study).add("b8", value, metric("weekly"))
    assert history_of(study).gate_against_previous().outcome == outcome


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


@pytest.mark.parametrize("results", [1, 3])
def test_a_drift_that_bends_has_its_whole_size(results):
    study = Study()
    for seed in range(results):
        machine(noisy(np.linspace(100, 50, 36), seed, 0.003), metric(f"m{seed}"), study)
    (event,) = history_of(study).history().events
    assert (event.kind, event.state, event.until) == ("drift", "b0", "b35")
    assert event.performance_pct == pytest.approx(-50, abs=3)


@pytest.mark.parametrize("follows", [False, True])
def test_a_loss_stays_open_on_a_result_that_did_not_recover_with_the_average(follows):
    study = machine(steady([100] * 4 + [80] * 8 + [100 if follows else 80] * 4))
    for seed, key in enumerate("wxyz", 1):
        machine(steady([100] * 4 + [80] * 4 + [105] * 8, seed), metric(key), study)
    history = history_of(study).history()
    still = [event.text for event in history.events if event.open and event.worse]
    assert [re.sub(r"[\d.]+ %", "N", text) for text in still] == (
        [] if follows else ["Score on A has been N worse since b4."]
    )
    analysis = accepting(study, *history.until("b7").events)
    assert {analysis.gate(candidate=state).outcome for state in ("b6", "b10", "b15")} == {"pass"}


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


def test_an_event_that_is_narrowed_to_one_result_has_that_results_size():
    study = machine(steady([100] * 4 + [60] * 12))
    for seed, key in enumerate("wxyz", 1):
        machine(steady([100] * 4 + [80] * 4 + [112] * 8, seed), metric(key), study)
    (event,) = (it for it in history_of(study).history().events if it.open and it.worse)
    assert event.parts[0].results == ("Score",)
    assert event.interval_pct[0] < -40 < event.interval_pct[1] < -38


def test_an_event_that_is_narrowed_to_one_host_has_that_hosts_size():
    study = machine(steady([100] * 4 + [80] * 4 + [85] * 8), on="left")
    for host in range(9):
        machine(steady([100] * 4 + [80] * 4 + [100] * 8, host + 1), study=study, on=f"h{host}")
    (event,) = (it for it in history_of(study).history().events if it.open and it.worse)
    assert event.scope_text == "left"
    assert event.performance_pct == pytest.approx(-15, abs=1)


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


def on_hosts(levels, hosts=10, study=None, first=0, **labels):
    """None is a state without a result."""
    study = study or Study()
    for host in range(first, first + hosts):
        values = noisy([level or 1 for level in levels], host, 0.002)
        values = [value if level else [] for value, level in zip(values, levels, strict=True)]
        machine(values, study=study, on=f"h{host}", **labels)
    return study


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


def test_a_loss_that_is_partly_made_up_for_says_what_is_left():
    first = history_of(on_hosts([100] * 3 + [70] * 3 + [90] * 4)).answer().sentences[0]
    assert re.fullmatch(
        r"CPU on all 10 hosts was (29|30)\.\d % slower from b3, "
        r"and has been (9|10)\.\d % slower since b6\.",
        first,
    )


def test_a_loss_ends_when_it_has_drifted_back():
    study = on_hosts([100] * 5 + [80] * 4 + [*np.geomspace(80, 100, 10)] + [100] * 4)
    assert history_of(study).answer().text.startswith("No event is open")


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
