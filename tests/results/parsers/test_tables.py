import io
import pickle
from datetime import datetime

import pytest
import xlsxwriter

from results.parsers.document import Document, Limits
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.reading import read
from results.parsers.tables import Dates, Numbers, find_table


def table_of(content, **answers):
    data = content if isinstance(content, bytes) else content.encode()
    return find_table(Document.from_bytes(data, "", answers), lambda names: "value" in names)


def column_of(*cells, delimiter=";", **answers):
    rows = "".join(f'x{delimiter}"{cell}"\n' for cell in cells)
    return table_of(f"metric{delimiter}value\n{rows}", **answers)


def numbers_in(table):
    column = table.column("value")
    numbers = Numbers(table, [column])
    return [(one := numbers.read(row, column)) and one.value for row in table.rows()]


def dates_in(table):
    dates = Dates(table, table.column("value"))
    return [dates.read(row) for row in table.rows()]


def workbook(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Lab")
        sheet.write_row(0, 0, ["Metric", "Value"])
        fill(book, sheet)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "metric,value\na,1.5\nb,20\n",
        "sep=;\nResults, March\n\n; METRIC ;Value\n;a;1,5\n;;\n;metric;value\n;b;20\n",
        "Metric\tValue\r\na\t 1.5\r\nb\t20\r\n",
        "| Metric | Value |\n|---|--:|\n| a | 1.5 |\n| b | 20 |\n",
        "Metric   Value\n------   -----\na        1.5\nb        20\n",
        'metric,value\na,"1,5"\nb,\x1b[32m20\x1b[0m\n',
    ],
)
def test_every_way_to_save_a_table_gives_the_same_numbers(text):
    table = table_of(text)
    assert (numbers_in(table), table.notices) == ([1.5, 20], [])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 234,5", "1'234.5", "1,23,456"], [1234.5, 1234.5, 123456]),
        (["0,125", "−3", "(4)", "6.5e-005", "45 %"], [0.125, -3, -4, 0.000065, 45]),
        (["n/a", "Not Tested", "failed", "0"], [None, None, None, 0]),
    ],
)
def test_numbers_are_settled_by_their_column(cells, expected):
    assert numbers_in(column_of(*cells)) == expected


@pytest.mark.parametrize("cells", [["1,234"], ["1.234", "7"], ["1,234", "2,5", "2.5"]])
def test_a_number_that_nothing_settles_is_asked_about_by_its_cell(cells):
    with pytest.raises(NeedsInput, match="Line 2, column 'value'") as asked:
        numbers_in(column_of(*cells))
    assert asked.value.question.code == "decimal_mark"


def test_an_answer_or_a_plain_csv_settles_the_decimal_mark():
    assert numbers_in(column_of("1,234", decimal_mark="point")) == [1234]
    assert numbers_in(column_of("1,234", decimal_mark="comma")) == [1.234]
    assert numbers_in(column_of("1.234", delimiter=",")) == [1.234]


@pytest.mark.parametrize(("proof", "number"), [('"2,5"', 2.5), ("1.234.567", 1234567)])
def test_a_late_row_proves_a_decimal_comma_even_between_commas(proof, number):
    read = numbers_in(table_of("metric,value\nx,1.234\n" + "x,7\n" * 10_000 + f"x,{proof}\n"))
    assert (read[0], read[-1]) == (1234, number)


@pytest.mark.parametrize("cell", ["1,2,3", "12 34", "1.2.3", "fast", "inf", "5-7"])
def test_a_cell_that_is_no_number_is_named(cell):
    with pytest.raises(ParseError, match=r"Line 3, column 'value'.*not a number") as refused:
        numbers_in(column_of("1", cell))
    error = pickle.loads(pickle.dumps(refused.value))  # As from a child process.
    assert error.line == 3
    assert error.cause.startswith(f"'{cell}' is not a number")


@pytest.mark.parametrize(
    ("row", "message"),
    [("a,7,404,x", "4 cells"), ('"a,1,s\nb,2,s', "quote"), ("a;1;s", "separator")],
)
def test_a_row_that_does_not_fit_the_header_is_refused(row, message):
    with pytest.raises(ParseError, match=f"Line 2.*{message}"):
        numbers_in(table_of(f"metric,value,unit\n{row}\n"))


@pytest.mark.parametrize(
    ("ending", "expected"),
    [("b,s,2", [1, 2]), ("b,s", [1]), ('b,s,"2', [1]), ('"', [1])],
)
def test_a_last_line_that_may_be_cut_gives_a_warning(ending, expected):
    table = table_of(f"metric,unit,value\na,s,1\n{ending}")
    assert numbers_in(table) == expected
    assert "ine 3" in table.notices[0].text


def test_a_footer_is_left_out_with_a_warning():
    table = table_of("metric,value,unit\na,1,s\nExported by the lab\n")
    assert numbers_in(table) == [1]
    assert "Exported by the lab" in table.notices[0].text


@pytest.mark.parametrize(
    "cell",
    [
        *("2018-04-03T14:30", "3.4.2018 14:30", "3 Apr 2018 2:30 PM", "2018/4/3 14:30:00,0"),
        *("3. 4. 2018 14:30", "2018年4月3日 14:30", "Tue Apr 3 14:30:00 CEST 2018"),
    ],
)
def test_dates_are_read_in_any_spelling(cell):
    assert dates_in(column_of(cell)) == [datetime(2018, 4, 3, 14, 30)]


def test_an_offset_after_utc_counts_eastwards():
    (moment,) = dates_in(column_of("2018-04-03 14:30:15.25 UTC+2"))
    assert moment.isoformat() == "2018-04-03T14:30:15.250000+02:00"


@pytest.mark.parametrize("cell", ["5.15.0", "5.10.209", "Dec 2017", "31.02.2018", "25:00", "1h"])
def test_what_is_no_whole_date_is_not_completed(cell):
    with pytest.raises(ParseError, match="is not a date"):
        dates_in(column_of(cell))


def test_the_order_of_a_date_is_settled_by_its_column_or_asked():
    assert dates_in(column_of("03/04/2018", "13/04/2018"))[0] == datetime(2018, 4, 3)
    assert dates_in(column_of("03/04/2018", date_order="mdy")) == [datetime(2018, 3, 4)]
    with pytest.raises(NeedsInput, match="3 April 2018 or 4 March 2018"):
        dates_in(column_of("03/04/2018"))


def test_a_workbook_gives_its_own_numbers_and_percentages_as_shown():
    def fill(book, sheet):
        sheet.merge_range(1, 0, 2, 0, "Load")
        sheet.write(1, 1, 1.234)
        sheet.write(2, 1, 0.455, book.add_format({"num_format": "0.0%"}))

    table = table_of(workbook(fill))
    assert numbers_in(table) == [1.234, 45.5]
    assert [row.cells[0] for row in table.rows()] == ["Load", "Load"]


def test_every_sheet_is_read_or_named_in_a_warning():
    def fill(book, sheet):
        sheet.write_row(1, 0, ["Load", 1])
        second = book.add_worksheet()
        second.write_row(2, 1, ["value", "metric"])
        second.write_row(3, 1, [2, "Load"])
        book.add_worksheet("Notes").write(0, 0, "Ask before Friday")

    parsed = read(Document.from_bytes(workbook(fill), "", {"table_parts": "repetitions"})).parsed
    assert [run.measurements[0].value for run in parsed.runs] == [1, 2]
    assert "'Notes'" in parsed.warnings[0]


@pytest.mark.parametrize("header", [["metric", "value"], ["Test", "Took"]])
def test_sheets_that_repeat_each_other_are_not_pooled_unasked(header):
    def saved(*names):
        stream = io.BytesIO()
        with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
            for seconds, name in enumerate(names, 40):
                sheet = book.add_worksheet(name)
                for line, cells in enumerate([["Lab results"], header, ["Boot", seconds]]):
                    sheet.write_row(line, 0, cells)
        return stream.getvalue()

    def states(data, **answers):
        mapping = {"layout": "long", "columns": [{"role": "metric"}, {"role": "value"}]}
        runs = read(Document.from_bytes(data, "", {"mapping": mapping, **answers})).parsed.runs
        return [(run.labels.state, run.measurements[0].value) for run in runs]

    with pytest.raises(NeedsInput, match="sheets 'Stock' and 'Tuned'"):
        states(saved("Stock", "Tuned"))
    assert states(saved("Stock", "Tuned"), table_parts="state") == [("Stock", 40), ("Tuned", 41)]
    assert states(saved("Run 1", "Run 2")) == [(None, 40), (None, 41)]


@pytest.mark.parametrize(
    "text",
    [
        "Before\nmetric,value,unit\nBoot,40,s\nAfter\nmetric,value,unit\nBoot,47,s\n",
        "metric,value\nBefore,\nBoot,40\nAfter,\nBoot,47\n",
        "metric,value,unit\n# Before\nBoot,40,s\n\n# After\nBoot,47,s\n",
    ],
)
def test_titled_sections_that_repeat_each_other_are_not_pooled_unasked(text):
    with pytest.raises(NeedsInput, match="sections 'Before' and 'After'"):
        read(Document.from_bytes(text.encode()))
    runs = read(Document.from_bytes(text.encode(), "", {"table_parts": "state"})).parsed.runs
    found = [(run.labels.state, run.measurements[0].value) for run in runs]
    assert found == [("Before", 40), ("After", 47)]


def test_a_workbook_over_a_limit_or_damaged_is_refused_with_the_cause():
    data = workbook(lambda _, sheet: sheet.write(1_000_000, 16_000, 1))
    with pytest.raises(ParseError, match="spans more than"):
        read(Document.from_bytes(data))
    with pytest.raises(ParseError, match="limit of 100 bytes"):
        read(Document("", lambda: io.BytesIO(data), limits=Limits(unpacked_bytes=100)))
    with pytest.raises(ParseError, match="cannot be opened"):
        read(Document.from_bytes(data[:-200]))


def test_a_tools_further_sheets_are_never_dropped_in_silence(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "logons.xlsx") as book:
        for name, seconds in (("Monday", 20), ("Tuesday", 30)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["DateTime", "User", "LogonTime"])
            sheet.write_row(1, 0, ["2024-03-04 09:00", "u1", seconds])
    parsed = read(Document.from_path(tmp_path / "logons.xlsx")).parsed
    assert parsed.runs[0].series[0].values.tolist() == [20]
    assert "Sheet 'Tuesday' was left out: only one sheet" in parsed.warnings[0]
