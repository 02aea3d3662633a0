from dataclasses import replace

import pytest

from results.analysis.model import Filter
from tests.results.analysis.building import SCORE, TIME, VSIMAX, Study, metric

APPLICATION = metric("launch", kind="application")


def answer(study):
    result = study.analysis().answer()
    assert 1 <= len(result.sentences) <= 4
    return result


@pytest.mark.parametrize(
    ("study", "opening"),
    [
        (Study(), "There are no results yet."),
        (Study().add("Pre", 1), "Only “Pre” has results"),
        (Study().pair(1, "failed"), "Every run in “Post” failed"),
        (Study().add("Pre", 1).add("Post", 1, on="B"), "No result in another state matches"),
        (
            Study().add("Pre", 1, generation="9").add("Post", 2, generation="10+"),
            "The results come from different generations",
        ),
    ],
)
def test_a_study_with_no_pair_says_why_and_what_to_do(study, opening):
    result = answer(study)
    assert result.text.startswith(opening)
    assert (len(result.sentences), result.trust_text) == (2, "")


def test_an_all_equal_study_is_unchanged():
    result = answer(Study().pair(5, 5).pair(2, 2, TIME))
    assert result.text == "From “Pre” to “Post”, on single runs, speed is unchanged."
    assert result.verdict == "unchanged"


def test_an_all_neutral_study_calls_nothing_better_or_worse():
    result = answer(Study().pair(100, 150, metric(better="neutral")))
    assert "1 changed, led by Score: +50.0 %; no metric has a direction" in result.text
    assert result.verdict == "changed"


def test_noise_is_not_reported_as_a_loss():
    result = answer(Study().pair([100, 120, 80], [90, 110, 70]))
    assert result.text == "From “Pre” to “Post”, speed shows no clear change (−10.3 %)."
    assert result.verdict == "inconclusive"


def test_a_loss_under_load_is_not_hidden_by_idle():
    text = answer(Study().pair(100, 100).pair(100, 70, load="I/O load")).text
    assert "holds when idle, but falls 30.0 % under I/O load" in text


def test_a_loss_that_a_gain_cancels_is_named():
    result = answer(Study().pair(100, 50).pair(100, 200, on="B"))
    assert result.text.endswith("speed falls 50.0 % on A, but rises 100 % on B.")
    assert result.verdict == "worse"


def test_a_loss_inside_an_unchanged_summary_is_named():
    result = answer(Study().pair(100, 50).pair(100, 200, metric("other")))
    assert result.text.endswith("Score falls 50.0 %, while Other rises 100 %.")


def test_a_fall_to_zero_is_named_although_no_average_holds_it():
    result = answer(Study().pair(100, 100).pair(100, 0, metric("writes")))
    assert result.text.endswith("Writes fall 100 %, while the rest holds.")
    assert result.verdict == "worse"


@pytest.mark.parametrize(("after", "differ"), [(97, True), (25, False)])
def test_kinds_stay_apart_and_different_stories_are_pointed_out(after, differ):
    text = answer(Study().pair(100, 20).pair(100, after, APPLICATION)).text
    assert f"falls 80.0 % in synthetic tests and {100 - after}.0 % in applications" in text
    assert ("different stories" in text) == differ


def test_capacity_leads_and_is_set_against_speed():
    first, second = answer(Study().pair(100, 99, APPLICATION).pair(200, 100, VSIMAX)).sentences
    assert first.endswith("capacity falls 50.0 %, so the same users need 100 % more hosts.")
    assert second == "Speed holds (−1.0 %), a different story from capacity."


def test_a_bound_and_an_estimate_are_called_so():
    assert "falls at least 20.0 %, so the same users need at least 25.0 % more" in (
        answer(Study().pair(">250", 200, VSIMAX)).text
    )
    assert "estimated capacity" in answer(Study().pair(2, 1, replace(VSIMAX, estimate=True))).text


def test_utilization_is_never_called_speed():
    cpu = metric("cpu_utilization", better="lower", category="utilization")
    text = answer(Study().pair(40, 50, cpu)).text
    assert "Cpu utilization rises 25.0 %" in text
    assert "speed" not in text


def test_every_state_is_covered_even_with_nothing_to_compare():
    text = answer(Study().pair(100, 90).add("Later", 120).add("Stray", 1, on="B")).text
    assert "falls 10.0 % with “Post”, but rises 20.0 % with “Later”" in text
    assert "nothing to compare for “Stray”" in text


def test_many_states_give_the_worst_three_and_count_the_rest():
    study = Study()
    for month in range(13):
        study.add(f"M{month}", 100 - month).add(f"M{month}", 100, load="Busy")
    text = answer(study).text
    assert "at its worst load speed falls 12.0 % when idle with “M12”" in text
    assert "(the other states: 7 worse, 2 level)" in text


def test_capacity_that_falls_to_zero_names_no_hosts():
    assert answer(Study().pair(200, 0, VSIMAX)).text.endswith("capacity falls 100 %.")


def test_a_capacity_loss_that_says_nothing_of_hosts_is_still_named():
    queued = metric("queued_logons", better="lower", category="capacity")
    text = answer(Study().pair(5, 5).pair(10, 15, queued)).text
    assert text.endswith("Queued logons rise 50.0 %. Speed holds.")


def test_an_answer_is_worked_out_once_however_it_is_asked_for():
    study = Study()
    study.pair([100, 101, 99], [90, 91, 89], SCORE)
    analysis = study.analysis()
    assert analysis.answer() is analysis.answer(where=Filter()) is analysis.answer(None, None)
