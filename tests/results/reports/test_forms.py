"""Awkward studies in every form."""

import io
import zipfile
from dataclasses import replace
from functools import cache

import pytest
from PIL import Image
from pypdf import PdfReader

from benchsite.base.errors import Refusal
from results.reports.building import build_report
from results.reports.forms import FORMS, pdf, render_forms, slides, workbook
from results.reports.logo import as_logo
from tests.results.analysis.building import Study
from tests.results.reports import extracts
from tests.results.reports.awkward import AWKWARD, BRIEF, TRICKY, picture
from tests.results.reports.extracts import squeezed

SAYS = {
    "empty": "There are no results yet.",
    "one_sided": "There is nothing to compare yet",
    "all_equal": "No cost shows in the averages",
    "all_worse": "extra cost: 60,000",
    "zeros_and_bounds": "at least 36.0 % more hosts",
    "tricky_names": "as much as 30.0 %",
    "fleet": "Сервер баз данных",
    "monthly": "as much as 39.0 % under Backup",
}


@cache
def files(name):
    study, brief = AWKWARD[name]()
    return render_forms(study.analysis(), brief, list(FORMS)).files


@pytest.mark.parametrize("name", AWKWARD)
def test_every_form_holds_for_an_awkward_study(name):
    for form, content in files(name).items():
        assert squeezed(SAYS[name]) in extracts.text_of(form, content), form


@pytest.mark.parametrize("name", AWKWARD)
def test_page_one_is_whole_and_on_one_page(name):
    first, *others = extracts.pdf_pages(files(name)["pdf"])
    for part in ("ANSWER", "Worsthit", "Unaffected", "Howfartotrustit", "RECOMMENDATION"):
        assert part in first
    assert not any("RECOMMENDATION" in page for page in others)
    assert len(others) < 15


def test_page_one_stays_inside_its_margins_even_when_no_setting_fits():
    study, brief = AWKWARD["all_worse"]()
    report = build_report(study.analysis(), brief, sections=False)
    crowded = replace(report, answer=("A sentence that goes on. " * 40,) * 12, credit="The end")
    assert "FiguresfromTheend" in extracts.pdf_pages(pdf.render(crowded))[0]
    page = Image.open(io.BytesIO(pdf.page_one_picture(crowded))).convert("L")
    millimetre = page.height / 297
    above_footer = page.crop((0, round(281 * millimetre), page.width, round(284 * millimetre)))
    assert above_footer.getextrema() == (255, 255)


@pytest.mark.parametrize("name", AWKWARD)
def test_a_deck_has_five_to_eight_titled_slides_with_nothing_off_the_edge(name):
    deck = extracts.slides(files(name)["pptx"])
    assert 5 <= len(deck) <= 8
    for slide in deck:
        assert slide.shapes.title.text
        for shape in slide.shapes:
            assert 0 <= shape.left <= shape.left + shape.width <= slides.WIDTH * 12_700
            assert 0 <= shape.top <= shape.top + shape.height <= slides.HEIGHT * 12_700


@pytest.mark.parametrize("form", FORMS)
def test_peoples_text_stays_text(form):
    text = extracts.text_of(form, files("tricky_names")[form])
    assert squeezed(" ".join(TRICKY)) in text
    assert text.count("a|b") > 3


def test_no_name_becomes_markup_a_formula_or_a_link():
    made = files("tricky_names")
    assert b"<b>x" not in made["html"]
    assert {"a", "b", "em"}.isdisjoint(tag for tag, _ in extracts.markdown(made["md"]).tags)
    assert "/Annots" not in PdfReader(io.BytesIO(made["pdf"])).pages[0]
    behind_charts = [
        chart.part.chart_workbook.xlsx_part.blob
        for slide in extracts.slides(made["pptx"])
        for chart in extracts.charts(slide)
    ]
    assert behind_charts
    for book in map(extracts.workbook, (made["xlsx"], *behind_charts)):
        cells = [cell for sheet in book for row in sheet.rows for cell in row]
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_a_name_in_the_headline_stays_text_in_markdown():
    load = "[x](http://example.org)"
    study = Study().pair(100, 100.5).pair(100, 70, load=load)
    page = extracts.markdown(render_forms(study.analysis(), BRIEF, ["md"]).files["md"])
    assert squeezed(f"falls as much as 30.0 % under {load}") in squeezed(page.text)
    assert "a" not in (tag for tag, _ in page.tags)


def test_a_markdown_table_keeps_its_columns():
    assert "| a\\|b | 3 |" in files("tricky_names")["md"].decode()


def test_the_page_needs_no_network_and_no_script():
    tags = extracts.Page(files("fleet")["html"].decode()).tags
    addresses = [attrs[name] for _, attrs in tags for name in ("src", "href") if name in attrs]
    assert len(addresses) == 2
    assert all(address.startswith("data:") for address in addresses)
    assert "script" not in dict(tags)


def test_the_logo_is_in_each_form_that_can_hold_one():
    made = files("fleet")
    assert PdfReader(io.BytesIO(made["pdf"])).pages[0].images[0].image.size == (300, 100)
    for form in ("pptx", "xlsx"):
        assert any("/media/" in name for name in zipfile.ZipFile(io.BytesIO(made[form])).namelist())


def test_systems_whose_names_clash_as_sheets_each_get_one():
    study = Study()
    for name in (
        "Summary",
        "history",
        "a[1]",
        "a:1",
        "'",
        "x" * 40 + "1" + "y" * 40,
        "x" * 40 + "2" + "y" * 40,
    ):
        study.pair(100, 90, on=name)
    book = extracts.workbook(render_forms(study.analysis(), BRIEF, ["xlsx"]).files["xlsx"])
    assert {sheet["A1"].value for sheet in book} >= {s.name for s in study.dataset().systems}


def test_the_workbook_has_every_run_even_beyond_one_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    before = [100 + n / 8 for n in range(150)]
    analysis = Study().pair(before, [90.5, 91.25]).analysis()
    book = extracts.workbook(render_forms(analysis, BRIEF, ["xlsx"]).files["xlsx"])
    rows = extracts.records(book["Values"]) + extracts.records(book["Values (2)"])
    runs = [value for row in rows for key, value in row.items() if key[:4] == "Run " and value]
    assert runs == [*before, 90.5, 91.25]


def test_a_bound_is_a_number_that_shows_its_sign():
    sheet = extracts.workbook(files("zeros_and_bounds")["xlsx"])["Values"]
    (cell, _) = (cell for row in sheet.rows for cell in row if cell.value == 272)
    assert cell.number_format.startswith('"> "')


def test_a_missing_font_is_said_on_page_one(monkeypatch):
    monkeypatch.setattr(pdf, "SYSTEM_FONTS", False)

    def first_page(name):
        report = build_report(Study().pair(100, 90, on=name).analysis(), BRIEF)
        return extracts.pdf_pages(pdf.render(report))[0]

    assert "hasnofont" in first_page("東京")
    assert "hasnofont" not in first_page("Zürich")


def test_a_large_photo_becomes_a_small_png():
    logo = Image.open(io.BytesIO(as_logo(io.BytesIO(picture((2880, 480), "JPEG")))))
    assert (logo.format, logo.size) == ("PNG", (720, 120))


@pytest.mark.parametrize("content", [b"", b"<svg/>", picture()[:80], bytes(6 * 2**20)], ids=len)
def test_a_logo_that_is_no_usable_picture_is_refused(content):
    with pytest.raises(Refusal, match="The logo"):
        as_logo(io.BytesIO(content))
