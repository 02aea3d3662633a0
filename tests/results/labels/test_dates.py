from datetime import date

import pytest

from results.datasets.loading import load_dataset
from results.labels.edits import label_merge, label_move, label_rename
from results.parsers.dated_names import date_in
from results.uploads.edits import upload_delete
from tests.intake import add


@pytest.mark.parametrize(
    ("names", "day"),
    [
        ("2026-04|2026/4|2026.04|Apr 2026|april_2026|2026 Apr|04/2026|Apr-26|2026-Q2", 1),
        ("Patches of 2026-04 (KB5034129)|2026-04 KB1", 1),
        ("2026-04-14|20260414|14 Apr 2026|April 14th, 2026|14.04.2026|build-2026_04_14-7", 14),
        ("Pre|03/04/2026|CVE-2018-12126|Server 2019|10.0.2026.11|2026-13|Market 2026|v2026", None),
    ],
)
def test_a_name_gives_its_date(names, day):
    for name in names.split("|"):
        assert date_in(name) == (day and date(2026, 4, day)), name


def send(study, *states, **dates):
    rows = [f"a,{state},,Score,10" for state in states]
    rows += [f"a,{state},{day},Score,10" for state, day in dates.items()]
    return add(study, "\n".join(["host,state,date,metric,value", *rows, ""]))


def order(study):
    return [state.name for state in study.states.all()]


def test_dated_states_take_their_places_and_four_make_a_history(study):
    send(study, "Mar 2026", "Jan 2026", "Apr 2026")
    assert not load_dataset(study).history
    send(study, "Feb 2026")
    dataset = load_dataset(study)
    assert dataset.states == ("Jan 2026", "Feb 2026", "Mar 2026", "Apr 2026")
    assert (dataset.history, dataset.baseline) == (True, "Jan 2026")


def test_states_out_of_order_or_of_one_day_are_a_history_only_if_declared(study, api):
    send(study, "2026-01", "2026-02", "2026-03", "2026-04")
    label_move(label=study.states.last(), index=0)
    for declared, expected in ((True, True), (None, False)):
        answer = api.patch(f"/api/v1/studies/{study.slug}/", {"history": declared}, format="json")
        study.refresh_from_db()
        assert (answer.data["history"], load_dataset(study).history) == (declared, expected)


def test_a_date_column_dates_and_orders_states(study):
    upload = send(study, c="14/03/2026", a="02/01/2026 10:30", d="2026-04-14", b="10/02/2026")
    assert (order(study), upload.warnings) == (["a", "b", "c", "d"], [])
    assert study.states.get(name="b").date == date(2026, 2, 10)
    assert load_dataset(study).history


def test_a_date_that_reads_two_ways_is_asked_about_where_it_would_order_a_history(study):
    many = send(study, a="01/02/2026", b="01/03/2026", c="01/04/2026", d="01/05/2026")
    assert many.question["code"] == "date_order"
    few = send(study, Pre="01/02/2026", Post="soon")
    assert few.status == "parsed"
    assert "dates were not read" in few.warnings[0]


def test_a_typed_date_wins_and_outlives_the_file(study, api, owner):
    upload = send(study, a="2026-01-05", b="2026-02-05")
    state = study.states.get(name="b")
    api.patch(f"/api/v1/states/{state.pk}/", {"date": "2025-12-01", "note": "KB1"}, format="json")
    assert order(study) == ["b", "a"]
    upload_delete(upload=upload, actor=owner)
    send(study, a="2026-01-05", b="2026-02-05")
    shown = api.get(f"/api/v1/states/{state.pk}/").data
    assert (shown["date"], shown["note"]) == ("2025-12-01", "KB1")


def test_dates_and_notes_go_through_renames_and_merges(study, api, owner):
    send(study, "2026-01", "2026-02", "2026-03", "Retest")
    first, second, third, retest = study.states.all()
    api.patch(f"/api/v1/states/{third.pk}/", {"note": "KB1"}, format="json")
    label_rename(label=first, actor=owner, name="Launch")
    label_rename(label=second, actor=owner, name="2026-05")
    label_merge(label=third, into=retest, actor=owner)
    dataset = load_dataset(study)
    assert [(state.name, state.date.month) for state in study.states.all()] == [
        ("Launch", 1), ("Retest", 3), ("2026-05", 5),
    ]  # fmt: skip
    assert dataset.state_notes == {"Retest": "KB1"}


def test_the_days_of_a_table_without_states_are_its_states_unless_it_is_sent_with_one(study):
    rows = [f"ci,2026-03-0{day} 0{run}:00,Score,10" for day in (4, 1, 2, 3) for run in (1, 2)]
    table = "\n".join(["host,date,metric,value", *rows, ""])
    add(study, table)
    assert order(study) == ["2026-03-01", "2026-03-02", "2026-03-03", "2026-03-04"]
    assert add(study, table, state="Pre").runs.filter(condition__state__name="Pre").count() == 8
