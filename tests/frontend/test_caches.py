"""What is kept between requests never outlives an edit, and never grows without end."""

import re

import pytest

from frontend.base import kept
from results.comparisons.findings import finding_dismiss
from results.datasets import analyses, exclusions
from results.datasets.analyses import analysis_of
from results.datasets.metrics import metric_update
from results.labels.edits import label_merge, label_move, label_rename
from results.labels.labelling import LabelNames
from results.labels.systems import systems_of
from results.models import Study
from results.studies.edits import baseline_choose, study_update
from results.uploads.edits import upload_delete, upload_relabel
from results.uploads.evidence.facts import facts_set
from tests.intake import add, work

HEADER = "state,metric,value,better\n"


def table(before, after):
    sides = (("Pre", before), ("Post", after))
    return HEADER + "".join(f"{state},Score,{v},higher\n" for state, run in sides for v in run)


def host(study, name="A"):
    return study.hosts.get(name=name)


def first_upload(study):
    return study.uploads.earliest("id")


EDITS = {
    "upload": lambda s, _: add(s, table([101.5], [70.5]), host="A"),
    "delete": lambda s, who: upload_delete(upload=first_upload(s), actor=who),
    "relabel": lambda s, who: upload_relabel(
        upload=first_upload(s), actor=who, labels=LabelNames(host="B")
    ),
    "rename": lambda s, who: label_rename(label=host(s), actor=who, name="Z"),
    "merge": lambda s, who: label_merge(label=host(s, "B"), into=host(s), actor=who),
    "reorder": lambda s, _: label_move(label=host(s, "B"), index=0),
    "exclude": lambda s, who: exclusions.run_exclude(run=s.runs.first(), actor=who, reason="Noisy"),
    "direction": lambda s, who: metric_update(metric=s.metrics.get(), actor=who, better="lower"),
    "threshold": lambda s, who: study_update(study=s, actor=who, threshold_pct=40),
    "baseline": lambda s, who: baseline_choose(study=s, actor=who, state=s.states.get(name="Post")),
    "facts": lambda s, who: [
        facts_set(
            study=s, actor=who, labels=LabelNames(host="A", state=state), facts={"bios": state}
        )
        for state in ("Pre", "Post")
    ],
}


@pytest.fixture
def filled(study):
    add(study, table([100.1, 101.2, 99.3], [80.4, 81.5, 79.6]), host="A")
    add(study, table([200.1, 201.2], [190.4, 191.5]), host="A", filename="more.csv", load="Busy")
    add(study, table([300.1, 301.2, 299.3], [280.4, 281.5, 279.6]), host="B")
    return study


def shown(pages, study, page):
    text = pages.get(f"/studies/{study.slug}/{page}").content.decode()
    return re.sub(r"\w{64}", "", text.partition("<main")[2])  # Without the CSRF tokens.


def forget():
    kept._parts.clear()
    analyses._kept.clear()


@pytest.mark.parametrize("edit", EDITS)
def test_pages_after_an_edit_are_those_of_a_fresh_server(pages, filled, owner, edit, monkeypatch):
    monkeypatch.setattr(analyses, "_FEW_VALUES", 0)  # As in a fleet: one system is loaded alone.
    paths = [f"compare/?system=~h{host(filled).pk}", "compare/", "systems/", "", "uploads/"]
    before = [shown(pages, filled, path) for path in paths]
    EDITS[edit](filled, owner)
    work()
    after = [shown(pages, filled, path) for path in paths]
    forget()
    assert after == [shown(pages, filled, path) for path in paths]
    assert after[0] != before[0]


def test_a_dismissed_finding_leaves_the_kept_comparison(pages, filled, owner):
    add(filled, table([50, 50.5, 49.5, 50.2, 5], [40.1, 40.5, 39.5, 40.2, 39.9]), host="C")
    finding = analysis_of(filled).findings()[0]
    assert finding.title in shown(pages, filled, "compare/")
    finding_dismiss(study=filled, actor=owner, key=finding.key, reason="Known")
    assert finding.title not in shown(pages, filled, "compare/")


def test_one_system_alone_gives_the_rows_of_the_whole_study(pages, filled, monkeypatch):
    monkeypatch.setattr(analyses, "_FEW_VALUES", 0)
    path = f"compare/?system=~h{host(filled).pk}"
    alone, whole = shown(pages, filled, path), shown(pages, filled, f"{path}&findings=1")
    assert "hx-get" in alone
    assert "hx-get" not in whole
    assert alone.split("tbody>")[1] == whole.split("tbody>")[1]


def test_a_kept_comparison_is_not_shown_to_an_outsider(pages, filled, client_as, outsider):
    assert "Score" in shown(pages, filled, "compare/")
    assert client_as(outsider).get(f"/studies/{filled.slug}/compare/").status_code == 404


def test_an_outdated_study_object_does_not_put_its_threshold_in_the_cache(filled, owner):
    outdated = Study.objects.get(pk=filled.pk)
    study_update(study=filled, actor=owner, threshold_pct=40)
    analysis_of(outdated)
    assert analysis_of(filled).dataset.threshold_pct == 40


def test_only_so_many_values_and_parts_are_kept(filled, rf, monkeypatch):
    forget()
    monkeypatch.setattr(analyses, "_MOST_VALUES", 16)
    first, second = (system.key for system in systems_of(filled).values())
    for key in (first, second, None):  # 10, 6 and 16 values.
        analysis_of(filled, key)
    assert list(analyses._kept) == [(filled.pk, None)]
    for number in range(2 * kept.MOST_PARTS):
        kept.kept(rf.get(f"/{number}"), analysis_of(filled), str)
    assert len(kept._parts._cache) <= kept.MOST_PARTS


def test_a_fleets_heat_map_leads_with_the_worst_and_folds_the_rest(pages, study):
    rows = (
        f"S{number},{state},Score,{value},higher\n"
        for number in range(60)
        for state, value in (("Pre", 1000), ("Post", 900 - 5 * number))
    )
    add(study, "host," + HEADER + "".join(rows))

    def systems(page):
        return re.findall(r'\?system=~h\d+">(S\d+)<', shown(pages, study, page))

    assert systems("") == [f"S{number}" for number in range(59, 9, -1)]
    assert "Show all 60" in shown(pages, study, "")
    assert systems("?systems=all") == [f"S{number}" for number in range(59, -1, -1)]
