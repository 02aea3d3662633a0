"""The five published studies give their published figures, and what their authors missed."""

from dataclasses import fields
from functools import cache
from importlib.resources import files

import pytest

from results.analysis.dataset import Metric
from results.analysis.model import Filter
from results.parsers.document import Document
from results.parsers.reading import read
from tests.results.analysis.building import Study, metric, workload

SPEC_FIELDS = {field.name for field in fields(Metric)} - {"id", "tool_name"}


@cache
def demo(name):
    content = files("results").joinpath("demo", f"{name}.csv").read_bytes()
    study = Study()
    for run in read(Document.from_bytes(content, f"{name}.csv")).parsed.runs:
        labels = run.labels
        for each in run.measurements:
            study.add(
                labels.state,
                each.status.replace("_", " ") if each.value is None else each.value,
                metric(**{field: getattr(each.metric, field) for field in SPEC_FIELDS}),
                resolution=each.resolution,
                target=each.target,
                work=each.workload and workload(each.workload.label),
                on=f"{labels.host}/{labels.guest or ''}",
                load=labels.load,
            )
    return study.analysis()


def found(name):
    return [(each.code, each.guest) for each in demo(name).findings()]


@pytest.mark.parametrize(
    ("guest", "load", "figures"),
    [
        ("", "Idle", [-1.90, -2.91, -16.35, -16.67]),
        ("Windows 10 Guest", "Idle", [-4.98, -5.78, 0, 0]),
        ("Windows 10 Guest", "I/O load", [-14.72, -13.75, -47.37, -50.00]),
        ("2012 R2 Guest", "Idle", [-5.28, -7.82, -24.23, -27.38]),
        ("2016 Guest", "CPU load", [20.38, 21.24, -23.91, -16.88]),
        ("2016 Guest", "I/O load", [-22.07, -20.88, -42.55, -30.94]),
    ],
)
def test_hyperv_marks_and_summaries(guest, load, figures):
    analysis, ours = demo("hyperv-passmark"), []
    for category in ("cpu", "storage"):
        where = Filter(guest=guest, load=load, category=category, role="headline")
        (mark,), (summary,) = analysis.comparison(where=where).rows, analysis.summaries(where=where)
        ours += [mark.change_pct, summary.performance_pct]
    assert ours == pytest.approx(figures, abs=0.005)


def test_hyperv_has_144_pairs_and_its_tables_show_every_cell():
    analysis = demo("hyperv-passmark")
    assert len(analysis.comparison().rows) == analysis.comparison().pairs == 144
    by_system = [analysis.system_table(system.key) for system in analysis.dataset.systems]
    by_condition = [analysis.condition_table(each.state, each.load) for each in analysis.conditions]
    for tables in (by_system, by_condition):
        cells = [cell for table in tables for row in table.rows for cell in row.cells]
        assert sum(cell.value is not None for cell in cells) == 288
        assert sum(cell.text == "not tested" for cell in cells) == 48


def test_hyperv_random_seek_from_6_to_5_is_inconclusive():
    where = Filter(guest="", load="Idle", search="random seek")
    (row,) = demo("hyperv-passmark").comparison(where=where).rows
    assert (row.baseline.text, row.candidate.text, row.verdict) == ("6", "5", "inconclusive")


def test_hyperv_findings_name_the_copies_and_the_odd_guest():
    assert found("hyperv-passmark") == [
        ("identical_results", None),
        ("identical_results", "Windows 10 Guest"),
        ("against_trend", "2016 Guest"),
        ("coarse_values", None),
    ]
    host, _, odd, _ = demo("hyperv-passmark").findings()
    assert host.host == "Host"
    assert "under CPU load" in odd.message


def test_hyperv_answer_gives_the_loss_under_load_beside_the_idle_one():
    text = demo("hyperv-passmark").answer().text
    assert "14.1 % when idle" in text
    assert "25.3 % under I/O load" in text


def test_the_tools_disagree_only_on_the_intel_ssd():
    (finding,) = demo("server-storage").findings()
    assert finding.code == "tools_disagree"
    assert "Intel DC S3700, 4k random write" in finding.message


def test_the_device_table_shows_both_tools():
    table = demo("server-storage").device_table()
    column = [each.workload for each in table.columns].index("4k random write")
    intel = next(row for row in table.rows if row.target == "Intel DC S3700")
    changes = {row.metric.tool: row.change_pct for row in intel.cells[column]}
    assert changes == pytest.approx({"diskspd": 27.35, "fio": -2.25})


def test_registry_time_is_over_four_times_as_long():
    rows = demo("xenapp-logon").comparison().rows
    row = next(row for row in rows if row.baseline.value == 1.97)
    assert (row.change_text, row.verdict) == ("+329 % (4.29 times)", "worse")
    assert found("xenapp-logon") == []


def test_rdsh_leads_with_density_and_extra_hosts():
    analysis = demo("rdsh-density")
    extra = [row.extra_hosts_pct for row in analysis.capacity().rows]
    assert extra == pytest.approx([0, 9.9, 100, 51.5], abs=0.05)
    assert "need 9.9 %, 100 % and 51.5 % more hosts" in analysis.answer().sentences[1]


def test_anvil_and_pcmark_are_reported_apart():
    analysis = demo("optane-applications")
    by_kind = {each.kind: each.performance_pct for each in analysis.rollups()}
    assert by_kind == pytest.approx({"synthetic": -80, "application": -3.21})
    assert "different stories" in analysis.answer().text
    assert found("optane-applications") == []


def test_the_answer_counts_as_many_tests_worse_as_the_comparison():
    analysis = demo("hyperv-passmark")
    assert analysis.tests("Post").worse == analysis.comparison().counts["worse"] == 96
