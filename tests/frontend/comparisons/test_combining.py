import html
import re

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from results.datasets.analyses import analysis_of
from results.labels.labelling import LabelNames
from results.uploads.evidence.attachments import attachment_create
from tests.clusters import DAY, client_server, run, twin_machines, uneven_cluster
from tests.furnished import picture
from tests.intake import add, work


def page(pages, study, name="overview", **query):
    response = pages.get(reverse(name, args=[study.slug]), query)
    assert response.status_code == 200
    return html.unescape(response.content.decode())


def act(pages, study, **form):
    response = pages.post(reverse("combining", args=[study.slug]), form)
    study.refresh_from_db()
    return response


def test_the_overview_offers_a_total_and_then_shows_the_shares(study, pages):
    uneven_cluster(study, prefix="")
    assert "4 hosts ran a test at the same time" in page(pages, study)
    act(pages, study, action="total", name="Rack", host=["vm1", "vm2", "vm3", "vm4"])
    shown = page(pages, study)
    assert "for 4 systems in total" in shown
    assert "85.0 %" in shown
    assert "ran a test at the same time" not in shown
    act(pages, study, action="undo", id=study.combinations.get().pk)
    assert "in total" not in page(pages, study)


def test_an_editor_switches_the_sum_of_guests_off(study, pages):
    uneven_cluster(study)
    assert "hv (total of 4)" in page(pages, study, "combining")
    act(pages, study, action="part_guests")
    assert "in total" not in page(pages, study)


def test_several_pairs_are_made_at_once_or_not_at_all(study, pages):
    run(study, "before", {"a1": 1000, "b1": 1001}, 0, apart=60)
    run(study, "after", {"a2": 900, "b2": 901}, DAY, apart=60)
    assert re.findall(r'value="(\w+)" selected', page(pages, study)) == ["a2", "b2"]
    act(pages, study, action="pair", host=["a1", "b1"], **{"twin-0": "a2", "twin-1": "gone"})
    assert not study.combinations.exists()
    act(pages, study, action="pair", host=["a1", "b1"], **{"twin-0": "a2", "twin-1": "b2"})
    assert "different machines (a1 against a2 and b1 against b2)" in page(pages, study)


def test_one_button_adds_up_the_clients_of_fio(study, pages):
    upload = add(study, client_server({"x": 900, "y": 100}, 0), host="ceph", state="before")
    pages.post(reverse("upload", args=[upload.pk]), {"action": "total"})
    work()
    study.refresh_from_db()
    assert [each.name for each in analysis_of(study).dataset.totals] == ["ceph (total of 2)"]


@pytest.fixture
def both(study, pages, owner):
    uneven_cluster(study)
    twin_machines(study)
    act(pages, study, action="twins", host=["esx01", "esx02"])
    for labels in (LabelNames(host="esx02", state="after"), LabelNames(host="hv", guest="vm3")):
        shot, name = ContentFile(picture()), f"{labels.host}.png"
        attachment_create(study=study, actor=owner, content=shot, filename=name, labels=labels)
    study.refresh_from_db()
    return study


def test_their_pages_show_the_screenshots_of_the_machines(both, pages):
    analysis = analysis_of(both)
    for system, shot in (
        (*analysis.dataset.totals, "hv.png"),
        (*analysis.dataset.twins, "esx02.png"),
    ):
        assert shot in page(pages, both, "systems", system=system.key)
        row = next(each for each in analysis.comparison().rows if each.system == system)
        assert shot in page(pages, both, "pair", row=row.key)


def test_every_link_from_their_pages_leads_somewhere(both, pages):
    start = reverse("overview", args=[both.slug])
    waiting, seen = [start], {start}
    for depth in range(2):
        found = []
        for address in waiting:
            response = pages.get(address)
            assert response.status_code == 200, address
            found += re.findall(
                rf'href="({start}(?:compare|systems)[^"#]*)', response.content.decode()
            )
        waiting = sorted(set(map(html.unescape, found)) - seen) if not depth else []
        seen.update(waiting)
    assert len(seen) > 15
