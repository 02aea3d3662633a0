from datetime import datetime

import pytest

from results.parsers.errors import ParseError
from tests.parsing import (
    edited,
    fixture_text,
    parse_fixture,
    parse_text,
)


def phases(run):
    return {m.workload.name if m.workload else m.metric.key: m.value for m in run.measurements}


def test_an_export_counts_each_measured_logon_once():
    name = "MON1-ControlUp_Sessions_03_04_2024_09_30_00.csv"
    (run,) = parse_text(fixture_text("controlup/sessions.csv"), name).runs
    assert {one.metric.key: one.values.tolist() for one in run.series} == {
        "logon_time": [20.5, 31.5],
        "profile_load_time": [2.5, 0],
        "group_policy_time": [8, 12],
        "logon_other_time": [10, 19.5],
    }
    assert run.time == datetime(2024, 3, 4, 9, 30)


def test_merged_exports_place_a_logon_at_the_first_snapshot_that_has_it():
    text = (
        "User,Machine,ID,Logon Duration,ExtractTime\n"
        'a,H,2,"20,50",03_04_2024_09_00_00\n'
        'a,H,2,"20,50",03_04_2024_09_15_00\n'
        'b,H,3,"30,00",03_04_2024_09_15_00\n'
    )
    (series,) = parse_text(text).runs[0].series
    assert (series.seconds.tolist(), series.values.tolist()) == ([0, 900], [20.5, 30])


def test_a_later_logon_that_gets_the_same_session_id_counts_too():
    rows = ["a,H,1,20.5,03_04_2024_09_00_00", "a,H,1,44.0,03_05_2024_09_00_00"]
    text = "\n".join(["User,Machine,ID,Logon Duration,ExtractTime", *rows, ""])
    assert parse_text(text).runs[0].series[0].values.tolist() == [20.5, 44]


def test_a_report_gives_phases_but_no_markers_totals_or_later_tasks():
    parsed = parse_fixture("controlup/logon.txt")
    assert phases(parsed.runs[0]) == {
        "logon_time": 35.2,
        "Citrix: Brokering": 1.5,
        "profile_load_time": 2.4,
        "group_policy_time": 1009.5,
        "desktop_load_time": 12,
        "Shell: ActiveSetup": 4.4,
    }
    assert not parsed.warnings


def test_reports_in_one_file_are_runs():
    text = fixture_text("controlup/logon.txt") + fixture_text("controlup/logon-2018.txt")
    _, old = parse_text(text).runs
    assert phases(old) == {"logon_time": 18.6, "profile_load_time": 3.1, "GP Scripts (async)": 40}


def test_a_duration_that_was_not_measured_is_no_zero():
    (run,) = parse_text(edited("controlup/logon-2018.txt", ("18,6 seconds", "N/A"))).runs
    assert run.measurements[0].status == "not_tested"


def test_a_cut_phase_is_left_out_with_a_warning():
    text = fixture_text("controlup/logon.txt")
    parsed = parse_text(text[: text.index("12,0") + 1])
    assert "desktop_load_time" not in phases(parsed.runs[0])
    assert "ends in the middle" in parsed.warnings[0]


def test_a_failed_script_is_refused_in_its_own_words():
    with pytest.raises(ParseError, match="Could not find more than a single phase"):
        parse_fixture("controlup/refused-failed.txt")


@pytest.mark.parametrize("ending", ["0,2\n", "GP Scripts "])
def test_an_old_report_cut_inside_its_table_is_warned_of(ending):
    text = fixture_text("controlup/logon-2018.txt")
    assert not parse_text(text).warnings
    assert parse_text(text[: text.index(ending) + len(ending)]).warnings
