"""Totals and twins through edits, transfers and reports."""

import re

import pytest
from django.urls import reverse

from results.comparisons.findings import finding_dismiss
from results.datasets.analyses import analysis_of
from results.labels.combinations import combination_create
from results.labels.edits import label_merge, label_rename
from results.reports.building import build_report
from results.reports.choices import report_choose
from results.reports.forms import FORMS
from results.reports.ingredients import ingredients
from results.studies.lifecycle import study_copy
from results.uploads.edits import upload_reread
from tests.clusters import DAY, combined_machines, run, twin_machines, uneven_cluster
from tests.intake import work
from tests.results.reports.test_left_out import every_byte
from tests.results.transfer.test_transfer import carried_over, dismissed

BOTH = {"Rack (total of 4)": -20.0, "ESX": -12.0}


def changes(study):
    study.refresh_from_db()
    rows = analysis_of(study).comparison().rows
    return {r.system.name: round(r.change_pct, 1) for r in rows if r.metric.key == "read_iops"}


@pytest.fixture
def both(study, owner):
    combined_machines(study, owner)
    return study


def test_they_outlast_renames_and_reading_again(both, owner):
    for name in ("vm1", "esx02"):
        label_rename(label=both.hosts.get(name=name), actor=owner, name=f"new-{name}")
    label_rename(label=both.states.get(name="after"), actor=owner, name="patched")
    assert changes(both) == BOTH
    for upload in both.uploads.all():
        upload_reread(upload=upload)
    work()
    assert changes(both) == BOTH


def test_they_follow_a_merge_and_merged_twins_are_one_host(both, owner):
    for old in ("vm2", "esx01"):
        into = both.hosts.create(name=f"{old}.lab", key=f"{old}.lab")
        label_merge(label=both.hosts.get(name=old), into=into, actor=owner)
    assert changes(both) == BOTH
    label_merge(label=into, into=both.hosts.get(name="esx02"), actor=owner)
    assert changes(both) == {"Rack (total of 4)": -20.0, "esx02": -12.0}


def test_they_are_copied(both, owner):
    copy = study_copy(study=both, actor=owner, name="Next")
    uneven_cluster(copy, prefix="")
    twin_machines(copy)
    assert changes(copy) == BOTH


def test_they_are_exported_with_the_dismissals_of_their_findings(both, owner):
    run(both, "after", {f"vm{n}": 3000 + n for n in range(1, 5)}, 2 * DAY)
    finding = next(it for it in analysis_of(both).findings() if it.system and it.system.members)
    finding_dismiss(study=both, actor=owner, key=finding.key, reason="Known")
    imported = carried_over(both, owner)
    assert changes(imported) == changes(both)
    assert (finding.message, True) in dismissed(imported)


def test_the_report_leads_with_them_and_lists_the_shares(both):
    both.refresh_from_db()
    report = build_report(*ingredients(both))
    assert "different machines (esx01 against esx02)" in " ".join(report.answer)
    (table,) = next(each for each in report.sections if each.key == "totals").blocks
    assert [[entry.text for entry in line.entries] for line in table.lines[:2]] == [
        ["Total of 4", "100,000", "100 %", "80,000", "100 %", "−20.0 %"],
        ["vm1", "85,000", "85.0 %", "23,000", "28.8 %", "−72.9 %"],
    ]


def test_no_report_names_a_left_out_system_through_them(study, owner, pages):
    twin_machines(study, "alpha", "zanzibar")
    run(study, "before", {"beta": 1000, "quokka": 2000}, 5000)
    run(study, "after", {"beta": 900, "quokka": 1500}, DAY + 5000)
    run(study, "after", {"beta": 2000}, DAY + 6000)
    for kind, hosts in (("twins", ["alpha", "zanzibar"]), ("total", ["beta", "quokka"])):
        combination_create(study=study, actor=owner, kind=kind, name="+".join(hosts), hosts=hosts)
    report_choose(study=study, actor=owner, systems=["alpha", "beta"])
    study.refresh_from_db()
    report = build_report(*ingredients(study))
    assert "speed falls 20.0" in report.answer[0]
    for form in FORMS:
        file = pages.get(reverse("report-file", args=[study.slug, form])).getvalue()
        assert len(file) > 1000
        for content in every_byte(form, file):
            assert not re.search(rb"(?i)zanzibar|quokka", content), form
