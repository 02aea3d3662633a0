import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from results.analysis.history.simulation import Planted, simulate
from results.datasets.analyses import analysis_of
from results.demo import load_fleet
from results.labels.attributes import attributes_set
from results.labels.edits import label_create, label_merge, label_rename
from results.models import State
from results.studies.lifecycle import study_copy
from results.transfer.exporting import export
from results.transfer.importing import study_import
from tests.intake import add

STEPS = (
    Planted("step", 3, "storage", -12, model="R650"),
    Planted("step", 2, "cpu", -30, hosts=(0,)),
)
FLEET = simulate(1, STEPS, hosts=18, months=6, runs=1)


@pytest.fixture
def fleet(study, owner):
    add(study, FLEET.table())
    values = {(host, ""): own for host, own in zip(FLEET.hosts, FLEET.attributes, strict=True)}
    attributes_set(study=study, actor=owner, values=values)
    return study


def get(pages, name, study, **query):
    answer = pages.get(reverse(name, args=[study.slug]), query)
    assert answer.status_code == 200
    return answer


def hosts_in(answer):
    return set(re.findall(r">(hv\d\d)</a>", answer.text))


def of_model(model):
    return {
        h for h, own in zip(FLEET.hosts, FLEET.attributes, strict=True) if own["model"] == model
    }


def events(study):
    study.refresh_from_db()
    return analysis_of(study).history().events


def test_a_history_opens_on_its_events_and_groups_with_hosts_one_click_down(fleet, pages):
    page = get(pages, "overview", fleet)
    assert re.search(
        r"Storage on the 6 R650 hosts has been 1\d\.\d % slower since 2026-04", page.text
    )
    assert "Confirm the baseline" not in page.text
    assert [title for title, _ in page.context["trend_charts"]] == ["CPU", "Memory", "Storage"]
    assert not hosts_in(page)
    assert hosts_in(get(pages, "overview", fleet, attribute="model:r650")) == of_model("R650")

    step = next(event for event in events(fleet) if event.attributes)
    around = get(pages, "overview", fleet, event=step.id)
    assert "2026-04 against 2026-03" in around.text
    assert hosts_in(around) == of_model("R650")
    assert "R650 hosts" not in get(pages, "overview", fleet, candidate="2026-03").text


def test_a_point_of_a_trend_leads_to_its_hosts(fleet, pages):
    _, storage = get(pages, "overview", fleet).context["trend_charts"][-1]
    line = next(trace for trace in storage["data"] if trace.get("name") == "R650")
    assert line["y"][3] == pytest.approx(-12, abs=2.5)
    rows = pages.get(line["customdata"][3] + "&format=csv").getvalue().decode("utf-8-sig")
    found = {(row["host"], row["state"]) for row in csv.DictReader(io.StringIO(rows))}
    assert found == {(host, "2026-04") for host in of_model("R650")}


def test_a_fleet_that_is_no_history_also_opens_on_its_groups(fleet, pages, api):
    api.patch(f"/api/v1/studies/{fleet.slug}/", {"history": False}, format="json")
    for name, query in (("overview", {}), ("compare", {"group_by": "Model"})):
        assert "attribute=model%3AR650" in get(pages, name, fleet, **query).text
    newest = get(pages, "overview", fleet).context["group_maps"][-1]
    storage = {row.label: row.cells[-1].performance_pct for row in newest.rows}
    assert storage == pytest.approx(
        {"All systems": -4, "DL380": 0, "R650": -12, "R740": 0}, abs=2.5
    )


def test_an_unknown_attribute_is_refused_with_those_that_exist(fleet, api):
    answer = api.get(f"/api/v1/studies/{fleet.slug}/gate/?attribute=modle:R650")
    assert answer.status_code == 400
    assert "“model”" in answer.data["detail"]


def test_the_systems_page_takes_an_inventory_and_corrections(fleet, pages):
    url = reverse("attributes", args=[fleet.slug])
    saved = pages.get(url, {"format": "csv"}).getvalue().replace(b"R650", b"R660")
    pages.post(url, {"file": SimpleUploadedFile("hosts.csv", saved)})
    edit = {"name": ["model", "site"], "value": ["R660", "Stale"]}
    edit["shown"] = '{"model": "DL380", "site": "Stale"}'
    pages.post(url, {"host": "hv01", **edit})
    shown = get(pages, "systems", fleet, attribute="model:R660", group_by="site")
    assert hosts_in(shown) == of_model("R650") | {"hv01"}
    assert [name for name, _ in shown.context["side_groups"]] == ["Amsterdam", "Frankfurt"]


def test_capacity_by_group_takes_hosts_as_repetitions(study, pages):
    users = {"a1": (200, 160), "a2": (100, 81), "a3": (150, 119), "b1": (90, 90), "b2": (80, 80)}
    rows = [
        f"{host},{state},Users,{value},higher,capacity"
        for host, values in users.items()
        for state, value in zip(("Pre", "Post"), values, strict=True)
    ]
    add(study, "\n".join(["host,state,metric,value,better,category", *rows, ""]))
    a, b = get(pages, "capacity", study, group_by="family", users=1500).context["capacity"].rows
    assert (a.system.name, a.hosts, a.extra_hosts, a.verdict) == ("a (3 systems)", 13, 3, "worse")
    assert a.extra_hosts_interval_pct == pytest.approx((21.7, 28.3), abs=0.2)
    assert b.verdict == "unchanged"
    only = get(pages, "capacity", study, attribute="family:b").context["capacity"].rows
    assert {row.system.name for row in only} == {"b1", "b2"}


def test_acknowledgements_outlast_renames_merges_copy_and_export(fleet, pages, api, owner):
    first, second = events(fleet)
    url = reverse("event-acknowledge", args=[fleet.slug])
    for reason in ("Known", "Ticket <7>"):
        pages.post(url, {"event": first.id, "reason": reason})
    route = f"/api/v1/studies/{fleet.slug}/events/{second.id}/acknowledgement/"
    assert api.put(route, {"reason": "Ticket 8"}, format="json").status_code == 204

    copy = study_copy(study=fleet, actor=owner, name="Again")
    add(copy, FLEET.table())
    label_rename(label=fleet.states.get(name="2026-04"), actor=owner, name="Spring")
    label_rename(label=fleet.hosts.get(name="hv01"), actor=owner, name="old")
    label_merge(
        label=fleet.hosts.get(name="old"), into=fleet.hosts.create(name="n", key="n"), actor=owner
    )
    label_rename(label=fleet.loads.get(), actor=owner, name="Quiet")
    label_merge(label=fleet.loads.get(), into=fleet.loads.create(name="l", key="l"), actor=owner)
    label_merge(
        label=fleet.states.get(name="Spring"),
        into=label_create(study=fleet, model=State, name="2026-04-02"),
        actor=owner,
    )
    imported = study_import(actor=owner, file=io.BytesIO(b"".join(export(fleet))))
    for study in (fleet, copy, imported):
        assert all(event.acknowledged_as.sizes for event in events(study))
        assert {event.reason for event in events(study)} == {"Ticket <7>", "Ticket 8"}
        assert analysis_of(study).dataset.history
    assert "Ticket &lt;7&gt;" in get(pages, "overview", fleet).text

    pages.post(url, {"event": events(fleet)[0].id, "reopen": ""})
    assert [event.open for event in events(fleet)] == [True, False]


def test_the_demo_fleet_says_that_it_is_simulated_and_shows_what_was_planted(db):
    (study,) = load_fleet()
    assert "Simulated" in study.name
    assert {(e.kind, e.host or e.attributes.get("model"), e.open) for e in events(study)} == {
        ("step", "R650", True), ("step", "hv18", True), ("step", None, False),
        ("drift", "DL380", True), ("suspect", "hv29", True),
    }  # fmt: skip


def test_a_state_gets_its_note_and_date_on_the_settings_page(fleet, pages):
    state = fleet.states.get(name="2026-01")
    sent = {"kind": "state", "label": state.pk, "action": "save", "date": "2026-01-01"}
    url = reverse("settings-labels", args=[fleet.slug])
    pages.post(url, sent | {"name": "2026-08", "note": "KB1"})
    state = fleet.states.last()
    assert (state.name, str(state.date), state.note) == ("2026-08", "2026-08-01", "KB1")
    pages.post(url, sent | {"date": "2025-12-24"})
    assert fleet.states.first() == state


def test_the_reports_page_passes_its_states_on_to_downloads_and_publishing(fleet, pages):
    page = get(pages, "reports", fleet, candidate="2026-04")
    assert page.context["report"].panels[0].title == "New in 2026-04"
    assert "report.pdf?candidate=2026-04" in page.text
    untouched = page.context["form"].initial | {"publish": ""}
    pages.post(reverse("reports", args=[fleet.slug]) + "?candidate=2026-04", untouched)
    assert fleet.saved_reports.get().asked == {"baseline": "2026-01", "candidate": "2026-04"}


def test_one_host_stands_beside_its_group_s_average_and_not_for_it(fleet, pages):
    (newest,) = get(pages, "overview", fleet).context["group_maps"]
    average, host = next(row for row in newest.rows if row.label == "DL380").cells[0].claims
    assert average.pct == pytest.approx(-6, abs=2.5)
    assert (host.label, host.pct) == ("On hv01", pytest.approx(-30, abs=4))


def test_an_average_is_not_called_unchanged_above_a_part_that_lost(study, pages):
    host = Planted("step", 1, "storage", -25, hosts=(3,))
    add(study, simulate(0, (host,), months=2).table())
    page = pages.get(reverse("overview", args=[study.slug]), {"group_by": "family"}).text
    words = re.findall(r'<span>([^<]*)</span><span class="beside">On hv04', page)
    assert set(words) == {"on average"}
