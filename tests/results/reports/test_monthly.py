import io
import re
from dataclasses import replace

import openpyxl
import pptx
import pytest

from results.analysis.history.simulation import Planted
from results.analysis.study import Analysis
from results.reports import worker
from results.reports.brief import Brief
from results.reports.building import build_report
from results.reports.forms import FORMS
from tests.intake import add
from tests.results.analysis.fleets import simulate
from tests.results.reports.extracts import squeezed, text_of

PLANTED = (
    Planted("step", 2, "storage", -12, model="R650"),
    Planted("step", 5, "memory", -9),
)
FLEET = simulate(2, PLANTED, hosts=18, months=6, runs=1)
BRIEF = Brief(title="Patches", dateline="1 July 2026")


@pytest.fixture(scope="module")
def report():
    return build_report(Analysis(FLEET.dataset()), BRIEF)


def test_page_one_has_the_new_the_open_the_trends_and_the_cost(report):
    new, still_open, cost = report.panels
    assert report.headline == "1 new slowdown in 2026-06; 1 earlier slowdown still open"
    assert [item.label[4:] for item in new.items] == ["Memory on all 18 hosts"]
    assert [item.label[4:] for item in still_open.items] == ["Storage on the 6 R650 hosts"]
    assert cost.items[0].label == "Storage, R650"
    assert cost.items[0].figure.number == pytest.approx(-12, abs=2.5)
    storage = report.course.charts[-1]
    assert [curve.name for curve in storage.curves] == ["All systems", "DL380", "R650", "R740"]
    assert storage.marks == ((2, still_open.items[0].label[0]),)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_them(report, form):
    text = squeezed(text_of(form, FORMS[form].render(report)))
    for words in ("New in 2026-06", "Still open", "Cost since 2026-01", "Trend by model", "R650"):
        assert squeezed(words) in text


def test_slides_and_the_workbook_draw_every_trend_on_one_scale(report):
    slides = pptx.Presentation(io.BytesIO(FORMS["pptx"].render(report))).slides
    charts = [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]
    axes = [each.value_axis for each in charts[:3]]
    assert [(it.minimum_scale, it.maximum_scale, it.major_unit) for it in axes] == [(-15, 5, 5)] * 3
    summary = openpyxl.load_workbook(io.BytesIO(FORMS["xlsx"].render(report)))["Summary"]
    axes = [each.y_axis for each in summary._charts]
    assert [(it.scaling.min, it.scaling.max, it.majorUnit) for it in axes] == [(-15, 5, 5)] * 3


def test_the_workbook_shows_percentages_as_such_and_an_event_whole(report):
    book = openpyxl.load_workbook(io.BytesIO(FORMS["xlsx"].render(report)))
    figures = [it for row in book["Summary"] for it in row if isinstance(it.value, float)]
    assert len(figures) > 50
    assert all("%" in each.number_format for each in figures)
    events = book["Events"]
    assert events.column_dimensions["B"].width > max(len(each.value) for each in events["B"])


def test_an_acknowledged_event_leaves_page_one_and_its_reason_names_nothing_left_out():
    (key,) = (it.key for it in Analysis(FLEET.dataset()).history().events if it.state == "2026-06")
    data = replace(FLEET.dataset(), acknowledged={key: "As on hv01"})
    brief = replace(BRIEF, systems=frozenset(FLEET.hosts[1:]))
    report = build_report(Analysis(data), brief)
    assert report.headline.startswith("No new slowdown")
    text = FORMS["md"].render(report).decode()
    assert "Acknowledged: As on …" in text
    assert "hv01" not in text


def test_two_states_of_a_fleet_are_reported_by_group():
    brief = replace(BRIEF, baseline="2026-02", candidate="2026-03", states={"2026-02", "2026-03"})
    report = build_report(Analysis(FLEET.dataset()), brief)
    assert re.fullmatch(r"Storage is 1\d\.\d % worse on R650 \(6 systems\)", report.headline)
    assert [row.label for row in report.impact.rows if not row.within] == [
        "All systems (18)", "DL380 (6)", "R650 (6)", "R740 (6)",
    ]  # fmt: skip


def test_only_the_newest_state_of_a_history_is_said_to_lack_results():
    rough = Analysis(simulate(2, hosts=40, months=6, runs=1, rough=True).dataset())
    (item,) = (it for it in build_report(rough, BRIEF).trust.items if "missing" in it.label)
    assert "2026-06" in item.detail


def markdown(api, study, query):
    answer = api.get(f"/api/v1/studies/{study.slug}/report.md?{query}")
    if answer.status_code == 202:
        worker.process(answer.data["id"])
        answer = api.get(answer["Location"])
    return answer.getvalue().decode()


@pytest.mark.parametrize("largest", [10**9, 0], ids=["at once", "by a worker"])
def test_any_two_states_can_be_reported_on(study, api, settings, largest):
    settings.LARGE_REPORT_VALUES = largest
    add(study, FLEET.table())
    then = markdown(api, study, "candidate=2026-05")
    assert "New in 2026-05" in then
    assert "2026-06" not in then
    pair = markdown(api, study, "baseline=2026-05&candidate=2026-06")
    assert "“2026-06” against “2026-05”" in pair
    assert "memory" in pair.split("\n## ")[1].lower()
    assert "Still open" not in pair


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("candidate=2027-01", "no state"),
        ("baseline=2026-02&candidate=2026-02", "same state"),
        ("group_by=ring", "ring"),
        ("attribute=family:esx", "No system"),
    ],
)
def test_a_report_that_cannot_be_made_is_refused(study, api, query, cause):
    add(study, FLEET.table())
    answer = api.get(f"/api/v1/studies/{study.slug}/report.pdf?{query}")
    assert answer.status_code == 400
    assert cause in answer.data["detail"]
