"""Acknowledging an event, on its page and by the API."""

import html
import io
import re

import pytest
from django.urls import reverse

from results.datasets.analyses import analysis_of
from results.labels.edits import label_rename
from results.models import Study
from results.notifications.assessing import assessment
from results.studies.locks import changing
from results.transfer.exporting import export
from results.transfer.importing import study_import
from tests.intake import add


def months(study, values, first=1, metric="Score", host="A"):
    rows = (
        f"{host},2026-{month:02},{metric},{value},higher"
        for month, level in enumerate(values, first)
        for value in [level if level in (0, "failed") else level + month % 3 / 10]
    )
    add(
        study,
        "\n".join(["host,state,metric,value,better", *rows, ""]),
        f"{host}{metric}{first}.csv",
    )


def events(study):
    study.refresh_from_db()
    return analysis_of(study).history().events


def overview(pages, study, **query):
    return pages.get(reverse("overview", args=[study.slug]), query).text


def form_on(pages, study):
    fields = re.findall(r'name="(event|seen)" value="([^"]*)"', overview(pages, study))
    return {name: html.unescape(value) for name, value in fields} | {"reason": "Known"}


def send(pages, study, form):
    return pages.post(reverse("event-acknowledge", args=[study.slug]), form, follow=True).text


@pytest.fixture
def drifting(study):
    months(study, [100, 98, 96, 94, 92, 90, 88])
    return study


def test_a_page_acknowledges_no_loss_that_grew_after_it_was_loaded(drifting, pages):
    form = form_on(pages, drifting)
    months(drifting, [86, 84, 82, 80], 8)
    assert "Nothing was acknowledged" in send(pages, drifting, form)
    assert [event.open for event in events(drifting)] == [True]
    send(pages, drifting, form_on(pages, drifting))
    assert [event.open for event in events(drifting)] == [False]


@pytest.mark.parametrize(
    ("more", "is_open"),
    [
        ({"values": [80], "first": 9}, False),
        ({"values": [100] * 4 + [80] * 4, "host": "B"}, True),
    ],
)
def test_new_results_refuse_a_form_only_if_they_widen_its_event(study, pages, more, is_open):
    months(study, [100] * 4 + [80] * 4)
    form = form_on(pages, study)
    months(study, **more)
    send(pages, study, form)
    assert [event.open for event in events(study)] == [is_open]


def test_the_api_checks_an_extent_if_it_is_given_one(drifting, api):
    address = f"/api/v1/studies/{drifting.slug}/events/"
    (event,) = api.get(address).json()["results"]
    months(drifting, [86, 84, 82, 80], 8)

    def put(**more):
        route = f"{address}{event['id']}/acknowledgement/"
        return api.put(route, {"reason": "Known", **more}, format="json")

    assert put(extent=event["extent"]).json()["code"] == "event_changed"
    for extent in ("x", "[]", '{"systems": "1"}', "[" * 100_000):
        assert put(extent=extent).status_code == 400
    assert put().status_code == 204


def test_an_acknowledgement_without_sizes_is_kept_and_shown_until_it_is_renewed(
    drifting, pages, owner
):
    send(pages, drifting, form_on(pages, drifting) | {"reason": "Ticket 7"})
    with changing(drifting):
        drifting.acknowledgements.update(sizes=[])
    imported = study_import(actor=owner, file=io.BytesIO(b"".join(export(drifting))))
    for study in (drifting, imported):
        assert re.search(r"no size was kept .*: Ticket 7", overview(pages, study))
        assert [event.open for event in events(study)] == [True]
        send(pages, study, form_on(pages, study))
        assert study.acknowledgements.get().sizes


def test_no_dismissal_changes_the_answer_or_the_gate(study, api):
    months(study, [100] * 4 + [80] * 4)
    months(study, [100] * 7, metric="Other")
    address = f"/api/v1/studies/{study.slug}/"

    def told():
        return api.get(f"{address}summary/").json()["answer"], api.get(f"{address}gate/").json()

    before, findings = told(), api.get(f"{address}findings/").json()["results"]
    for finding in findings:
        api.put(f"{address}findings/{finding['key']}/dismissal/", {"reason": "No"}, format="json")
    assert study.dismissals.exists()
    assert told() == before


@pytest.mark.parametrize(("value", "kind"), [(0, "zero"), ("failed", "failure")])
def test_a_lapse_is_acknowledged_on_the_page_and_stays_so(study, pages, api, owner, value, kind):
    months(study, [100] * 8)
    months(study, [100] * 5 + [value] * 3, metric="Other")
    address = f"/api/v1/studies/{study.slug}/"
    (event,) = api.get(f"{address}events/").json()["results"]
    assert (event["kind"], event["state"], event["interval_pct"]) == (kind, "2026-06", None)
    assert assessment(analysis_of(Study.objects.get()))["open_events"] == 1
    assert "around this event" in overview(pages, study, event=event["id"])
    assert api.get(f"{address}gate/").json()["outcome"] != "pass"
    send(pages, study, form_on(pages, study))
    assert api.get(f"{address}gate/").json()["outcome"] == "pass"
    label_rename(label=study.hosts.get(), actor=owner, name="B")
    imported = study_import(actor=owner, file=io.BytesIO(b"".join(export(study))))
    assert [event.reason for each in (study, imported) for event in events(each)] == ["Known"] * 2


def test_an_event_opens_again_when_more_hosts_arrive_with_it(study, pages, owner):
    months(study, [100] * 4 + [80] * 4)
    send(pages, study, form_on(pages, study))
    imported = study_import(actor=owner, file=io.BytesIO(b"".join(export(study))))
    for each in (study, imported):
        months(each, [100] * 4 + [80] * 4, host="B")
        assert "It has grown since it was acknowledged" in overview(pages, each)
        send(pages, each, form_on(pages, each))
        assert [event.open for event in events(each)] == [False]
