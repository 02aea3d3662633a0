"""Nothing of a system or state that the author left out is in any form of a report."""

import io
import re
import zipfile

import pytest
from django.urls import reverse
from pypdf import PdfReader

from results.datasets.analyses import analysis_of
from results.datasets.exclusions import run_exclude
from results.labels.dates import state_describe
from results.reports.building import build_report
from results.reports.choices import report_choose
from results.reports.forms import FORMS
from results.reports.ingredients import ingredients
from results.reports.publishing import report_publish
from results.reports.share_links import link_create
from results.studies.edits import study_update
from tests.intake import add
from tests.results.reports.extracts import squeezed, text_of

HEADER = "host,guest,state,metric,value,better\n"
HIDDEN = re.compile(rb"zanzibar|quokka|xylophone|77[,.]?777", re.IGNORECASE)


def lines(host, state, metric, *values, guest=""):
    return "".join(f"{host},{guest},{state},{metric},{value},higher\n" for value in values)


@pytest.fixture
def mixed(study, owner):
    """Findings that join the shown hosts to Zanzibar, to its guest Quokka and to Xylophone."""
    table = HEADER
    for n, host in enumerate(("Alpha", "Beta", "Gamma", "Zanzibar")):
        table += lines(host, "Pre", "Score", 100 + n, 101 + n, 102 + n)
        after = 140 if host == "Beta" else 70 + n
        table += lines(host, "Post", "Score", after, after + 1, after + 2)
        table += lines(host, "Pre", "Extra", 50 + n) + lines(host, "Xylophone", "Score", 60, 95)
    table += lines("Zanzibar", "Pre", "Score", 500, 501, 502, 503, 77777, guest="Quokka")
    table += lines("Zanzibar", "Post", "Score", 300, 500, 400, guest="Quokka")
    add(study, table, "Alpha-and-ZANZIBAR_xylophone.csv")
    for host in ("Alpha", "Zanzibar"):
        add(study, "state,metric,value\nPre,Copied,12.5\nPost,Copied,11.5\n", host=host)
    run = study.runs.filter(host__name="Gamma", condition__state__name="Post").first()
    run_exclude(run=run, actor=owner, reason="A backup of Quokka ran")
    study.refresh_from_db()
    report_choose(study=study, actor=owner, systems=["Alpha", "Beta", "Gamma"], states=["Post"])
    return study


def every_byte(form, content):
    yield content
    yield text_of(form, content).encode()
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for name in archive.namelist():
            yield name.encode()
            inner = archive.read(name)
            yield from every_byte("xlsx", inner) if name.endswith(".xlsx") else [inner]
    if form == "pdf":
        reader = PdfReader(io.BytesIO(content))
        for number in range(1, reader.trailer["/Size"]):
            found = reader.get_object(number)
            yield repr(found).encode() + getattr(found, "get_data", bytes)()


def test_no_byte_of_a_shared_report_names_what_was_left_out(client, mixed, owner):
    findings = analysis_of(mixed).findings()
    naming = {each.code for each in findings if HIDDEN.search(each.message.encode())}
    assert naming >= {"identical_results", "missing_cells", "outlier_run", "noisy"}
    link = link_create(report=report_publish(study=mixed, actor=owner), actor=owner)
    assert not HIDDEN.search(client.get(reverse("shared-report", args=[link.token])).content)
    for form in FORMS:
        content = client.get(reverse("shared-file", args=[link.token, form])).getvalue()
        for part in every_byte(form, content):
            assert not HIDDEN.findall(part.replace(b"\0", b"")), form
        text = text_of(form, content)
        assert squeezed("Results of Alpha are the same as those of another system") in text
    checks = text_of("md", client.get(reverse("shared-file", args=[link.token, "md"])).getvalue())
    assert squeezed("lacks 3 results on Alpha, Beta and Gamma") in checks


def test_leaving_its_peers_out_does_not_silence_a_warning(mixed, owner):
    report_choose(study=mixed, actor=owner, systems=["Beta"])
    details = [item.detail for item in build_report(*ingredients(mixed)).trust.items]
    assert "Beta moves the other way from other systems of the study." in details


@pytest.mark.parametrize(
    ("filename", "shown"),
    [
        ("h1_h10_post-patch.csv", "…_h10_post-patch.csv"),
        ("PostH1.csv", "…….csv"),
        ("compost.csv", "compost.csv"),
    ],
)
def test_a_files_name_loses_only_the_names_that_are_left_out(study, owner, filename, shown):
    states = ("Pre", "Post", "Post patch")
    table = "".join(lines(h, s, "Score", len(h + s)) for h in ("H1", "H10") for s in states)
    add(study, HEADER + table, filename)
    report_choose(study=study, actor=owner, systems=["H10"], states=["Post patch"])
    sources = build_report(*ingredients(study)).sections[-1]
    assert sources.blocks[0].lines[0].entries[0].text == shown


def test_a_monthly_report_names_no_left_out_host_or_month(study, owner):
    months = [f"2024-{month:02}" for month in range(1, 11)]
    months[6] += " Xylophone"
    table = HEADER
    for n, host in enumerate(("Alpha", "Beta", "Gamma", "Delta", "Zanzibar")):
        for at, month in enumerate(months):
            level = (100 + n) * (0.8 if at >= 6 else 1) * (0.5 if n == 4 and at >= 3 else 1)
            table += lines(host, month, "Score", *(level + (at * n + k) % 5 / 7 for k in range(3)))
    add(study, table)
    state = study.states.get(name=months[7])
    state_describe(state=state, actor=owner, note="New BIOS, first tried on Zanzibar")
    study_update(study=study, actor=owner, history=True)
    assert HIDDEN.search(repr([it.text for it in analysis_of(study).history().events]).encode())
    shown = [month for month in months[1:] if month != months[6]]
    report_choose(study=study, actor=owner, systems=["Alpha", "Beta", "Gamma"], states=shown)
    for form, file in report_publish(study=study, actor=owner).files.items():
        for part in every_byte(form, file.read()):
            assert not HIDDEN.findall(part.replace(b"\0", b"")), form
        file.close()
