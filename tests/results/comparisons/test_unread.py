"""No page, route, list, message or report is good news over a file that holds the gate."""

import pytest

from results.models import Standing
from results.reports.building import build_report
from results.reports.ingredients import ingredients
from tests.intake import add, queue, work

NO_RESULT = "Segmentation fault\n"
ASKS = "a;b\n1;2\n3;4\n"


def table(**states):
    rows = (f"{state},Score,{value:.2f},higher\n" for state, value in states.items())
    return "state,metric,value,better\n" + "".join(rows)


def get(api, study, route, **query):
    return api.get(f"/api/v1/studies/{study.slug}/{route}", query)


def said(api, study, **query):
    body = get(api, study, "summary/", **query).json()
    return body["verdict"], body["answer"]


def report_of(study, **asked):
    return build_report(*ingredients(study, asked), sections=False)


@pytest.mark.parametrize(
    ("after", "verdict", "words"),
    [
        (100, "inconclusive", "speed holds; but 2 files are not read."),
        (120, "inconclusive", "speed rises 20.0 %; but 2 files are not read."),
        (80, "worse", "speed falls 20.0 %; 2 files are not read."),
    ],
)
def test_every_first_sentence_has_the_unread_files(
    api, pages, study, background, after, verdict, words
):
    add(study, table(Pre=100, Post=after), host="A")
    failed = add(study, NO_RESULT, "secret.log", host="A", state="Post")
    asking = add(study, ASKS, "secret.csv", host="A", state="Pre")
    assert (failed.status, asking.status) == ("failed", "needs_input")
    sentence = f"From “Pre” to “Post”, on single runs, {words}"
    background()
    (row,) = api.get("/api/v1/studies/").json()["results"]
    assert (row["verdict"], row["headline"]) == said(api, study) == (verdict, sentence)
    assert sentence in pages.get(f"/studies/{study.slug}/").text
    text = get(api, study, "report.md").getvalue().decode()
    assert "2 files are not read" in text
    assert "secret" not in text
    headline = "Average speed falls 20.0 %" if verdict == "worse" else "2 files are not read"
    assert report_of(study).headline.replace("\xa0", " ") == headline


def test_the_answer_comes_back_once_the_file_is_deleted(api, study, background):
    add(study, table(Pre=100, Post=100), host="A")
    failed = add(study, NO_RESULT, "run.log", host="A", state="Post")
    assert said(api, study)[0] == "inconclusive"
    assert api.delete(f"/api/v1/uploads/{failed.pk}/").status_code == 204
    background()
    assert said(api, study)[0] == Standing.objects.get().verdict == "unchanged"


@pytest.mark.parametrize("send", [add, queue])
@pytest.mark.parametrize("state", ["Pre", "Mid", "Post", "Later"])
def test_the_answer_waits_for_the_files_that_the_gate_waits_for(api, study, send, state):
    add(study, table(Pre=100, Mid=100, Post=100), host="A")
    send(study, NO_RESULT, "run.log", host="A", state=state)
    for sides in (
        {"candidate": "Post"},
        {"baseline": "Mid"},
        {"baseline": "Mid", "candidate": "Pre"},
    ):
        passes = get(api, study, "gate/", **sides).json()["outcome"] == "pass"
        assert said(api, study, **sides)[0] == ("unchanged" if passes else "inconclusive"), sides
    assert said(api, study)[0] == report_of(study).verdict == "inconclusive"
    of_post = "inconclusive" if state in ("Pre", "Post") else "unchanged"
    assert report_of(study, candidate="Post").verdict == of_post


def test_a_queued_file_is_said_without_a_new_revision(api, study):
    add(study, table(Pre=100, Post=120), host="A")
    revision = study.revision
    queue(study, table(Post=50), "more.csv", host="A", state="Post")
    assert said(api, study)[1].endswith("; but 1 file is still being read.")
    assert report_of(study).headline == "1 file is still being read"
    assert study.revision == revision


def test_a_report_has_a_file_that_was_read_after_its_study_was_fetched(study):
    add(study, table(Pre=100, Post=100), host="A")
    queue(study, table(Pre=100, Post=50), "more.csv", host="B")
    assert report_of(study).headline == "1 file is still being read"
    work()
    assert report_of(study).verdict == "worse"


def test_a_history_is_not_unchanged_over_an_unread_file(api, study):
    add(study, table(**{f"2026-0{month}": 100 + month % 2 / 10 for month in range(1, 9)}), host="A")
    assert said(api, study)[0] == "unchanged"
    add(study, NO_RESULT, "run.log", host="A", state="2026-09")
    verdict, text = said(api, study)
    assert verdict == get(api, study, "gate/", against="previous").json()["outcome"]
    assert text.startswith("No change shows")
    assert text.endswith("; but 1 file is not read.")
    assert report_of(study).headline == "1 file is not read"
    assert report_of(study, candidate="2026-07").verdict == "unchanged"
