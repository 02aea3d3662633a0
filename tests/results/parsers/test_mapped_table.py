import json
import random

import pytest

from results.parsers.document import Document
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.tools.mapped_table import TableMapping, preview
from tests.parsing import parse_text

WIDE = """\
Test,Unit,Before,After,Change
Compile,s,1310.5,1402.25,7%
Backup,MB/s,480,455,-5%
Search,ms,12.5,n/a,
"""


def preview_of(text):
    return preview(Document.from_bytes(text.encode()))


def as_suggested(text):
    return parse_text(text, mapping=json.loads(json.dumps(preview_of(text).suggestion.to_json())))


def cells(parsed, *labels):
    return {
        (*(getattr(run.labels, name) for name in labels), one.metric.key): one.value
        for run in parsed.runs
        for one in run.measurements
    }


@pytest.mark.parametrize(
    "answers", [{}, {"mapping": {"layout": "long", "columns": [{"role": "value"}]}}]
)
def test_a_table_waits_for_a_mapping_that_fits_it(answers):
    with pytest.raises(NeedsInput) as asked:
        parse_text(WIDE, **answers)
    assert asked.value.question.code == "mapping"


@pytest.mark.parametrize(
    "text",
    [
        "Hello, team.\nWe ran 3 tests, and all passed.\nRegards, the lab\n",
        '{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n',
        random.Random(1).randbytes(5000).decode("latin-1"),
    ],
    ids=["prose", "json", "junk"],
)
def test_what_is_no_table_stays_unknown(text):
    with pytest.raises(ParseError, match="not the output of a tool"):
        parse_text(text)


def test_columns_named_like_states_become_states():
    assert cells(as_suggested(f"Lab results,,,,\n\n{WIDE}Average,,601,928,\n"), "state") == {
        ("Before", "compile"): 1310.5,
        ("After", "compile"): 1402.25,
        ("Before", "backup"): 480e6,
        ("After", "backup"): 455e6,
        ("Before", "search"): 0.0125,
        ("After", "search"): None,
    }


def test_a_row_of_systems_above_the_states_names_the_hosts():
    parsed = as_suggested("\tA\t\tB\t\nTest\tPre\tPost\tPre\tPost\nCPU Mark\t1\t2\t3\t4\n")
    assert cells(parsed, "host", "state") == {
        ("A", "Pre", "cpu_mark"): 1,
        ("A", "Post", "cpu_mark"): 2,
        ("B", "Pre", "cpu_mark"): 3,
        ("B", "Post", "cpu_mark"): 4,
    }


def test_a_long_table_takes_the_constants():
    columns = [{"role": role} for role in ("host", "metric", "value")]
    constants = {"tool": "erp", "unit": "ms", "better": "Lower"}
    mapping = {"layout": "long", "columns": columns, "constants": constants}
    parsed = parse_text("Box,Step,Took\nA,Login,250\n", mapping=mapping)
    assert cells(parsed, "host") == {("A", "login"): 0.25}
    metric = parsed.runs[0].measurements[0].metric
    assert (metric.tool, metric.better) == ("erp", "lower")


@pytest.mark.parametrize(
    "times",
    [
        ("2018-01-02 10:00", "2018-01-02 10:01", "2018-01-02 10:03"),
        ("23:59:00", "00:00:00", "00:02:00"),
        ("0", "60", "180"),
    ],
)
def test_a_time_series_leaves_out_its_blanks(times):
    text = "Time,CPU (%),Wait (ms)\n{},10,5\n{},20,\n{},30,7\n".format(*times)
    cpu, wait = as_suggested(text).runs[0].series
    assert (cpu.metric.unit, cpu.seconds.tolist()) == ("%", [0, 60, 180])
    assert (wait.seconds.tolist(), wait.values.tolist()) == ([0, 180], [0.005, 0.007])


def test_the_signature_follows_the_header_and_not_how_it_was_saved():
    signature = preview_of(WIDE).signature
    assert preview_of(WIDE.upper().replace(",", " ;")).signature == signature
    assert preview_of(WIDE.replace("After", "Later")).signature != signature


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ([], "needs a 'layout'"),
        ({"layout": "round", "columns": []}, "Choose a layout"),
        ({"layout": "long", "columns": [{"role": "metric"}]}, "as a value"),
        ({"layout": "long", "columns": [{"role": []}]}, "Column 1 needs a role"),
        ({"layout": "series", "columns": [{"role": "value"}]}, "needs a time column"),
        ({"layout": "long", "columns": [], "constants": {"kind": "odd"}}, "'odd'"),
    ],
)
def test_a_bad_mapping_says_what_is_wrong(mapping, message):
    with pytest.raises(ParseError, match=message):
        TableMapping.from_json(mapping)


@pytest.mark.parametrize("zeros", ["", "000", "000000000"])
def test_unix_times_count_seconds_whatever_their_precision(zeros):
    text = f"timestamp,load\n1700000000{zeros},1.5\n1700000015{zeros},2.5\n"
    mapping = {"layout": "series", "columns": [{"role": "time"}, {"role": "value"}]}
    (series,) = parse_text(text, mapping=mapping).runs[0].series
    assert series.seconds.tolist() == pytest.approx([0, 15])
