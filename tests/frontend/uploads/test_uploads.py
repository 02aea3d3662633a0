import re

import pytest
from django.urls import reverse

from results.uploads.status import coverage_of
from tests.folders import fio_log, picture, sysbench_log, zipped
from tests.intake import FIXTURES, add, queue, work


def url(name, study):
    return reverse(name, args=[study.slug])


def places(study):
    return sorted((run.system_name, str(run.condition)) for run in study.runs.all())


def test_an_empty_study_offers_commands_for_itself(pages, study):
    text = pages.get(url("uploads", study)).text
    assert f"state=Pre http://testserver/api/v1/studies/{study.slug}/uploads/" in text
    assert "Invoke-RestMethod" in text


def test_two_unlabelled_logs_become_a_pair_in_one_confirmation(pages, study, drop, fields_of):
    assert drop("before.log", fio_log(50)) == {"outcome": "added", "confirm": True}
    drop("after.log", fio_log(40))
    assert places(study) == []
    pages.post(url("upload-labels", study), fields_of(pages.get(url("upload-labels", study))))
    work()
    assert places(study) == [("My system", "After, Idle"), ("My system", "Before, Idle")]
    assert "See the answer" in pages.get(url("uploads", study)).text


def test_a_labelled_log_and_a_table_with_its_own_labels_need_no_confirmation(study, drop):
    drop("a.log", fio_log(50), host="db", state="Pre")
    drop("folder/t.csv", "host,state,metric,value\ndb,Post,x,1\n")
    assert places(study) == [("db", "Post, Idle"), ("db", "Pre, Idle")]


@pytest.mark.parametrize("path", ["after.log", "logs/cpu-load/a.log"])
def test_labels_left_in_the_form_do_not_decide_against_a_path(study, drop, path):
    drop(path, fio_log(50), host="db", state="Pre")
    assert study.uploads.get().question["code"] == "labels"


def test_litter_images_and_repeats_are_told_apart(drop):
    files = [("a/.DS_Store", "x"), ("a.png", picture()), *[("pre/a.log", fio_log(50))] * 2]
    assert [drop(*file)["outcome"] for file in files] == ["ignored", "attached", "added", "known"]


def test_a_file_over_the_limit_is_refused_by_name(drop, settings):
    settings.MAX_FILE_BYTES = 10
    assert "BENCHSITE_MAX_FILE_MB" in drop("a.log", fio_log(50))["detail"]


def test_a_pattern_fills_the_preview_and_a_screenshot_follows_its_folder(
    pages, study, drop, fields_of
):
    drop("x.zip", zipped({"red/one/a.log": fio_log(50), "red/one/a.png": picture()}))
    page = pages.get(url("upload-labels", study), {"pattern": "{host}/{state}/*"})
    pages.post(url("upload-labels", study), fields_of(page))
    work()
    assert places(study) == [("red", "one, Idle")]
    assert study.attachments.get().state.name == "one"


def test_confirming_drops_true_copies_and_leaves_blank_rows_waiting(pages, study, drop, fields_of):
    for path, thousands in {"pre/1.log": 50, "pre/2.log": 50, "pre/3.log": 51}.items():
        drop(path, fio_log(thousands))
    fields = fields_of(pages.get(url("upload-labels", study)))
    pages.post(url("upload-labels", study), fields | {"state": ["Pre", "Pre", ""]})
    work()
    found = dict(study.uploads.values_list("filename", "status"))
    assert found == {"pre/1.log": "parsed", "pre/3.log": "needs_input"}


def test_a_refused_confirmation_keeps_what_was_typed(pages, study, drop, fields_of):
    drop("a.log", fio_log(50))
    fields = fields_of(pages.get(url("upload-labels", study)))
    fields |= {"host": ["Typed"], "state": [""]}
    assert fields_of(pages.post(url("upload-labels", study), fields))["host"] == ["Typed"]


def test_the_list_filters_and_answers_an_unchanged_poll_with_nothing(pages, study):
    add(study, fio_log(50), "good.log", host="db", state="Pre")
    add(study, "hello", "<b>bad<b>.log")
    text = pages.get(url("uploads", study), {"status": "failed"}).text
    assert "&lt;b&gt;bad" in text
    assert "good.log" not in text
    assert "bad&lt;" not in pages.get(url("uploads", study), {"q": "DB"}).text
    poll = {"HX-Request": "true", "X-Revision": re.search(r'"X-Revision": "(.+?)"', text)[1]}
    assert pages.get(url("uploads", study), headers=poll).status_code == 204
    queue(study, fio_log(60), "waiting.log", host="db", state="Pre")
    assert "waiting.log" in pages.get(url("uploads", study), headers=poll).text


def test_the_grid_names_the_tool_that_a_state_lacks(study):
    add(study, fio_log(50), host="db", state="Pre")
    add(study, sysbench_log(100), host="db", state="Post")
    coverage = coverage_of(study)
    assert [(c.runs, c.lacking) for c in coverage.rows[0].cells] == [
        (1, ["sysbench"]),
        (1, ["fio"]),
    ]
    assert not coverage.has_pair


def test_the_grid_of_a_long_history_has_its_baseline_and_latest_states(pages, study):
    rows = "".join(f"runner-{n},build {n:02},score,{100 + n}\n" for n in range(30))
    add(study, "host,state,metric,value\n" + rows, "builds.csv")
    study.refresh_from_db()
    coverage = coverage_of(study)
    assert [row.host.name for row in coverage.rows] == [f"runner-{n}" for n in (0, *range(6, 30))]
    assert len(coverage.conditions) == 25
    assert "Not shown: 5 earlier states." in pages.get(url("uploads", study)).text


def test_an_upload_is_downloaded_relabelled_and_deleted(pages, study):
    upload = add(study, fio_log(50), "a.log", host="typo", state="Pre")
    page = reverse("upload", args=[upload.pk])
    assert "IOPS=50.0k" in pages.get(page).text
    assert pages.get(reverse("upload-file", args=[upload.pk])).getvalue() == fio_log(50).encode()
    pages.post(page, {"action": "relabel", "host": "db", "state": "Post"})
    work()
    assert places(study) == [("db", "Post, Idle")]
    answer = pages.post(page, {"action": "delete"}, headers={"Referer": f"http://testserver{page}"})
    assert (answer.url, places(study)) == (url("uploads", study), [])


def test_a_choice_is_answered_and_can_be_taken_back(pages, study):
    upload = add(study, "metric;value\nx;1,234\n", host="db", state="Pre")
    page = reverse("upload", args=[upload.pk])
    assert 'value="comma"' in pages.get(reverse("upload-editor", args=[upload.pk])).text
    assert pages.post(page, {"action": "answer", "answer": "other"}).status_code == 400
    pages.post(page, {"action": "answer", "answer": "comma"})
    work()
    assert study.runs.get().measurement_set.get().value == 1.234
    pages.post(page, {"action": "ask"})
    work()
    assert study.uploads.get().status == "needs_input"


@pytest.mark.parametrize(("action", "states"), [("sources", 2), ("repetitions", 1)])
def test_sources_are_placed_or_declared_repetitions(pages, study, action, states):
    upload = add(study, (FIXTURES / "phoronix/composite.xml").read_bytes(), host="db", state="Pre")
    count = len(upload.question["choices"])
    fields = {kind: [""] * count for kind in ("host", "guest", "load")}
    fields |= {"action": action, "state": ["Pre"] + ["Post"] * (count - 1)}
    page = reverse("upload", args=[upload.pk])
    assert "repetitions of one test" in pages.get(page).text
    pages.post(page, fields)
    work()
    assert len(set(places(study))) == states


def test_viewers_read_but_change_nothing_and_outsiders_find_nothing(
    client_as, study, viewer, outsider
):
    upload = add(study, fio_log(50), host="db", state="Pre")
    readable = [
        url(name, study) for name in ("uploads", "facts", "attachments", "settings-reading")
    ]
    readable.append(reverse("upload", args=[upload.pk]))
    editors = [url(name, study) for name in ("upload-labels", "upload-paste", "upload-typed")]
    editors += [reverse(name, args=[upload.pk]) for name in ("upload-editor", "upload-mapping")]
    reader, stranger = client_as(viewer), client_as(outsider)
    for page in readable + editors:
        assert reader.get(page).status_code == (200 if page in readable else 403), page
        assert reader.post(page).status_code == 403, page
        assert (stranger.get(page).status_code, stranger.post(page).status_code) == (404, 404)
    assert stranger.get(reverse("upload-file", args=[upload.pk])).status_code == 404


@pytest.mark.parametrize(
    ("guests", "system"), [([""], "hv"), (["web"], "hv / web"), (["", "web"], "hv and web")]
)
def test_the_list_hides_neither_a_hosts_own_runs_nor_the_idle_load(
    pages, study, drop, guests, system
):
    rows = "".join(f"hv,{guest},Pre,x,1\n" for guest in guests)
    drop("t.csv", f"host,guest,state,metric,value\n{rows}")
    text = pages.get(url("uploads", study)).text
    assert f"<td>{system}</td>" in text
    assert "<td>Idle</td>" in text
