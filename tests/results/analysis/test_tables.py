"""Every table and chart that lays results out: by system, condition, state and device."""

import pytest

from results.analysis.model import Filter
from tests.results.analysis.building import TIME, Study, metric, workload


def texts(row):
    return [cell.text for cell in row.cells], [delta and delta.change_text for delta in row.deltas]


def test_a_systems_table_tells_zero_not_tested_failed_and_missing_apart():
    study = Study().pair(8, 0).pair("not tested", "failed", load="Busy").pair(0.002, 0.003, TIME)
    table = study.analysis().system_table("A")
    labels = [condition.label for condition in table.conditions]
    assert labels == ["Pre, Idle", "Pre, Busy", "Post, Idle", "Post, Busy"]
    assert [condition.label for condition in table.deltas] == labels[2:]
    assert texts(table.rows[0]) == (["8", "not tested", "0", "failed"], ["−100 %", None])
    assert texts(table.rows[1]) == (["2", "–", "3", "–"], ["+50.0 %", None])
    assert table.rows[1].display_unit == "ms"


def test_two_generations_in_one_condition_get_a_line_each():
    study = Study().pair(100, 50, generation="9").pair(10, 9, generation="10+")
    rows = study.analysis().system_table("A").rows
    assert {row.generation: texts(row)[0] for row in rows} == {
        "9": ["100", "50"],
        "10+": ["10", "9"],
    }


def test_a_table_shows_the_value_that_its_delta_used():
    analysis = Study().pair([1, 8, 8, 8, 8, 8, 8], [4, 4]).analysis()
    (line,), (row,) = analysis.system_table("A").rows, analysis.comparison().rows
    assert line.cells[0].value == row.baseline.value == pytest.approx(8 ** (6 / 7))


def test_a_conditions_table_has_systems_across():
    study = Study().pair(100, 50).pair(10, 12, on="A/vm").pair(1, 1, on="B", load="Busy")
    table = study.analysis().condition_table("Post", "Idle")
    assert [system.name for system in table.systems] == ["A", "A / vm"]
    assert texts(table.rows[0]) == (["50", "12"], ["−50.0 %", "+20.0 %"])


def test_there_is_a_heat_map_for_each_other_state():
    study = Study().pair(100, 50).add("Later", 80).add("Pre", 1, on="B")
    analysis = study.pair(100, 90, metric(category="storage"), load="Busy").analysis()
    first, second = (analysis.heat_map(None, state) for state in analysis.candidates)
    assert [(each.load, each.label) for each in first.columns] == [
        ("Idle", "CPU"),
        ("Busy", "Storage"),
    ]
    assert [cell.performance_text for cell in first.rows[0].cells] == ["−50.0 %", "−10.0 %"]
    assert first.rows[1].cells == (None, None)
    assert (second.state, second.rows[0].cells[0].performance_text) == ("Later", "−20.0 %")


def test_the_largest_changes_span_states_and_put_details_last():
    study = Study().pair(100, 80).add("Later", 200).pair(1, 99, metric("tail", role="detail"))
    analysis = study.pair(2, 1, metric("coarse"), resolution=1).analysis()
    rows = analysis.largest_changes(tuple((None, state) for state in analysis.candidates))
    assert [row.percent_text for row in rows] == ["+100 %", "−20.0 %", "+9,800 %"]


@pytest.fixture(scope="module")
def monthly():
    study = Study()
    for month, value in {"Jan": 200, "Feb": 198, "Mar": 150, "Apr": 140}.items():
        study.add(month, value)
    return study.add("Jan", 2, TIME, on="B").add("Mar", "failed", TIME, on="B").analysis()


def test_states_are_shown_as_a_percentage_of_the_baseline(monthly):
    first, second = monthly.state_table().rows
    assert [share.text for share in first.shares] == ["", "−1.0 %", "−25.0 %", "−30.0 %"]
    assert [share.cell.status for share in second.shares] == ["ok", "missing", "failed", "missing"]
    assert len(monthly.state_table(Filter(host="B")).rows) == 1


def test_a_trend_names_the_step_that_lost_most(monthly):
    (trend,) = monthly.trends()
    assert [point.performance_pct for point in trend.points] == pytest.approx([0, -1, -25, -30])
    assert trend.points[3].step.performance_pct == pytest.approx(-100 / 15)
    assert trend.steepest_state == "Mar"


def test_the_device_table_lines_tools_up_by_quantity_and_workload_label():
    fio = metric("read_iops", tool="fio", category="storage")
    diskspd = metric("reads", tool="diskspd", category="storage", quantity="read_iops")
    study = Study().pair(100, 90, fio, target="SSD", work=workload(cached=False))
    study.pair(100, 80, diskspd, target="SSD", work=workload())
    study.pair(100, 70, diskspd, target="RAM", work=workload())
    latency = metric("latency", tool="fio", category="storage", role="detail")
    table = study.pair(1, 2, latency, target="SSD", work=workload()).analysis().device_table()
    assert [(each.workload, each.tools) for each in table.columns] == [
        ("4k random read", ("Fio", "Diskspd"))
    ]
    found = {row.target: [cell and cell.change_pct for cell in row.cells[0]] for row in table.rows}
    assert found == {"SSD": [-10, -20], "RAM": [None, -30]}


def test_only_facts_that_differ_are_listed_and_alike_systems_share_an_entry():
    study = Study()
    for name in "AB":
        study.add("Pre", 1, on=name, facts={"kernel": "4.14", "os": "Linux", "memory": "16384 MB"})
        study.add("Post", 1, on=name, facts={"kernel": "4.15", "os": "linux", "memory": "16380 MB"})
    study.facts("A", "Pre", meltdown="vulnerable").facts("A", "Post", meltdown="mitigated")
    found = study.analysis().fact_differences()
    assert [(each.label, each.baseline, each.candidate, each.systems_text) for each in found] == [
        ("Meltdown mitigation", "vulnerable", "mitigated", "A"),
        ("Kernel", "4.14", "4.15", "A and B"),
    ]


def test_facts_differ_between_systems_too():
    study = Study().add("Pre", 1, facts={"cpu_model": "Old"})
    study.add("Pre", 2, on="B", facts={"cpu_model": "New"})
    (difference,) = study.analysis().fact_differences("A", "B", axis="system")
    assert (difference.label, difference.candidate, difference.hardware) == (
        "CPU model",
        "New",
        True,
    )
