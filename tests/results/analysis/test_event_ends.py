"""What later gains leave of an event."""

import re

import numpy as np
import pytest

from tests.results.analysis.building import metric
from tests.results.analysis.histories import (
    accepting,
    history_of,
    machine,
    noisy,
    on_hosts,
    steady,
)


def test_a_dip_that_is_over_is_named():
    answer = history_of(machine(noisy([100] * 5 + [85] * 3 + [100] * 5))).answer()
    assert answer.sentences[1].endswith("slower from b5 until b8.")
    assert answer.verdict == "unchanged"


def test_a_gain_ends_no_loss_of_another_result_of_the_same_name():
    study = machine(noisy([100] * 5 + [80] * 11, 1, 0.003), metric(tool="one"))
    machine(noisy([100] * 10 + [125] * 6, 2, 0.003), metric(tool="two"), study)
    for seed, key in enumerate("wxyz", 3):
        machine(noisy([100] * 16, seed, 0.003), metric(key, tool="two"), study)
    (loss,) = (each for each in history_of(study).history().events if each.worse)
    assert loss.open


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
