import io
from dataclasses import replace

import openpyxl
import pytest

from results.reports.building import build_report
from results.reports.building.curves import line_chart
from results.reports.forms import markdown, page, pdf, workbook
from results.reports.model import BLANK, Curve, Entry, Section
from tests.results.analysis.building import Study
from tests.results.reports import extracts
from tests.results.reports.awkward import BRIEF


def chart_of(*numbers):
    points = tuple(BLANK if number is None else Entry(str(number), number) for number in numbers)
    places = [f"P{n}" for n, _ in enumerate(numbers)]
    curves = [
        Curve("=<b>Pre", points, "111111", "dash"),
        Curve("Post", points[::-1], "222222", "dot"),
    ]
    return line_chart("Curve", "", x_title="Depth", y_title="IOPS", places=places, curves=curves)


@pytest.mark.parametrize(
    ("numbers", "ends"), [((3, 94), (0, 100)), ((-12, 3), (-15, 5)), ((0, None), (0, 0.2))]
)
def test_the_scale_is_round_and_holds_zero_and_every_point(numbers, ends):
    ticks = chart_of(*numbers).ticks
    assert (ticks[0].number, ticks[-1].number) == ends


def test_a_line_chart_is_in_each_form_and_its_names_stay_text():
    sections = (Section("lines", "Lines", "", (chart_of(10, None, 40, 50),)),)
    report = build_report(Study().pair(1, 2).analysis(), BRIEF)
    report = replace(report, sections=sections, sheets=lambda: sections)
    assert 'points="12.5,80.0 62.5,20.0 87.5,0.0 "' in page.render(report).decode()
    assert b"<b>Pre" not in page.render(report)
    assert b"| P2 | 40 |  |" in markdown.render(report)
    assert "=<b>Pre" in extracts.pdf_pages(pdf.render(report))[1]
    sheet = openpyxl.load_workbook(io.BytesIO(workbook.render(report)))["Lines"]
    assert [each.val.numRef.f for each in sheet._charts[0].series] == [
        "Lines!$B$5:$B$8",
        "Lines!$C$5:$C$8",
    ]
    assert [cell.value for cell in sheet["B"][3:8]] == ["IOPS: =<b>Pre", 10, None, 40, 50]
