from dataclasses import replace

import pytest

from results.analysis.study import Analysis
from results.reports.building import build_report
from results.reports.text import short_name, short_text
from tests.results.analysis.building import SCORE, TIME, Study, metric, simulated
from tests.results.reports import awkward
from tests.results.reports.awkward import BRIEF, DISK


def report_of(study, brief=BRIEF, **choices):
    return build_report(study.analysis(), replace(brief, **choices))


def figures(listing):
    return [(item.label, item.figure.text) for item in listing]


def test_a_loss_under_load_is_not_hidden_by_an_unchanged_idle_result():
    report = report_of(Study().pair(100, 100.5).pair(100, 70, load="Backup"))
    assert report.headline == "Average speed falls as much as 30.0 % under Backup"
    assert figures(report.figures) == [
        ("Speed when idle", "+0.5 %"),
        ("Speed under Backup", "−30.0 %"),
    ]
    assert report.impact.panels == ("Idle", "Backup")
    assert report.unaffected.items == ()


def test_an_inconclusive_result_is_neither_hit_nor_unaffected():
    report = report_of(Study().pair([100, 130, 80], [95, 120, 70]))
    assert report.headline == "The evidence does not settle it yet"
    assert report.figures[0].figure.text == "−8.5 % ?"
    assert report.worst.items == report.unaffected.items == ()


def test_a_level_average_over_a_single_loss_is_not_called_unaffected():
    report = report_of(Study().pair(100, 80, metric("a")).pair(100, 125, metric("b")))
    assert report.headline == "A falls 20.0 %, while B rises 25.0 %"
    assert figures(report.figures)[-1] == ("Test worse", "1")
    assert report.unaffected.items == ()
    assert figures(report.worst.items) == [("A", "−20.0 %")]


def test_what_holds_under_every_load_is_unaffected():
    study = Study().pair(100, 99).pair(100, 98, load="Backup").pair(50, 30, DISK)
    listing = report_of(study).unaffected
    assert (listing.title, figures(listing.items)) == ("Unaffected", [("CPU", "−2.0 %")])


def test_capacity_leads_with_hosts_and_cost():
    # 3,000 users take 15 hosts at 200 each and 20 at 151.
    report = report_of(*awkward.all_worse())
    assert report.headline == "The same users need 5 more hosts"
    assert report.hosts.items[0].detail.startswith(
        "20 (19 to 21) instead of 15; extra cost: 60,000"
    )
    assert report.sections[0].key == "capacity"


def test_a_bound_and_a_fall_to_zero_are_said_as_they_are():
    report = report_of(*awkward.zeros_and_bounds())
    assert report.headline == "The same users need at least 36.0 % more hosts"
    assert ("Score", "−100 %") in figures(report.worst.items)


def test_a_capacity_that_fell_to_nothing_is_among_the_worst_of_many():
    study = Study().pair(200, 0, awkward.VSIMAX, on="Gone")
    for number in range(30):
        study.pair(200, 150 - number, awkward.VSIMAX, on=f"Host {number}")
    chart, table, _ = report_of(study).section("capacity").blocks
    assert "Gone" in [row.label for row in chart.rows]
    assert any(line.group.startswith("Gone") for line in table.lines)


def test_the_chart_keeps_the_worst_state_and_load_of_many():
    chart = report_of(*awkward.monthly()).impact
    assert chart.panels == ("Medium", "High", "Peak", "Backup")
    assert (chart.rows[-1].full_label, chart.rows[-1].bars[-1].text) == (
        "B: CPU, 2030-14",
        "−39.0 %",
    )
    assert "The worst 12 of 26 rows" in chart.note


def test_a_wide_table_is_split_and_every_part_has_the_baseline():
    section = report_of(*awkward.monthly()).section("systems")
    tables = [block for block in section.blocks if block.kind == "table"]
    assert len(tables) > 1
    assert all(len(table.columns) <= 11 for table in tables)
    assert {table.columns[2].label for table in tables} == {"2030-01"}


def test_a_fleet_shows_its_worst_systems_and_the_workbook_all_of_them():
    study, brief = awkward.fleet()
    report = build_report(study.analysis(), brief)
    shown = [int(each.title[-2:]) for each in report.sections if each.key == "systems"]
    assert len(shown) == 5
    assert min(shown) >= 44
    assert sum(each.key == "systems" for each in report.sheets()) == 50


def test_a_long_table_keeps_the_results_that_dropped():
    report = build_report(Analysis(simulated(1, systems=9, metrics=100)), BRIEF)
    names = [line.entries[0].text for line in report.section("systems").blocks[-1].lines]
    assert len(names) == 24
    assert sum(name.startswith("Down") for name in names) == 20


def against_its_peers():
    study = Study()
    for name, after in (("A", 80), ("B", 81), ("C", 125)):
        study.pair(100, after, on=name)
    return study


def test_a_warning_marks_the_figures_that_it_concerns():
    report = report_of(against_its_peers())
    assert [row.bars[0].marks for row in report.impact.rows] == ["", "", "1"]
    assert report.trust.items[0].number == "1"


def test_leaving_out_its_peers_does_not_silence_a_warning():
    report = report_of(against_its_peers(), systems=frozenset("C"), sections=())
    assert report.impact.rows[0].bars[0].marks == "1"
    assert [section.key for section in report.sections] == ["checks"]
    assert "The author chose 1 of the study's 3 systems." in report.basis
    assert report_of(against_its_peers(), systems=frozenset("A")).impact.rows[0].bars[0].marks == ""


def test_a_dismissed_finding_is_counted_but_not_shown():
    study = against_its_peers()
    report = report_of(study, dismissed=frozenset(f.key for f in study.analysis().findings()))
    assert report.trust.items == ()
    assert "The authors dismissed 1 finding." in report.trust.note


def test_the_set_up_says_what_changed():
    study = Study().pair(100, 90, SCORE).pair(2, 3, TIME).pair(5, 5, DISK)
    study.facts("A", "Pre", meltdown="vulnerable").facts("A", "Post", meltdown="mitigated")
    (line,) = report_of(study).section("setup").blocks[1].lines
    assert [entry.text for entry in line.entries] == [
        "Meltdown mitigation",
        "vulnerable",
        "mitigated",
        "A",
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("short", "short"),
        ("database-host-042", "datab…-042"),
        ("東京都の仮想化ホスト7", "東京…ト7"),
    ],
)
def test_a_long_name_keeps_both_of_its_ends(name, expected):
    assert short_name(name, 10) == expected


def test_long_prose_is_cut_at_a_word():
    assert short_text("One two,\nthree four", 13) == "One two…"


def test_a_study_without_facts_does_not_say_that_nothing_changed():
    changed = report_of(Study().pair(100, 90)).section("setup").blocks[1]
    assert (changed.title, changed.note[:9]) == ("What changed", "Not known")


def test_a_capacity_has_the_unit_that_fits_its_number_in_each_form():
    throughput = metric("throughput", unit="B/s", category="capacity")
    report = report_of(Study().pair(400e6, 300e6, throughput))

    def after(section):
        return section.blocks[1].lines[1].entries[2:4]

    printed, printed_unit = after(report.section("capacity"))
    stored, stored_unit = after(next(iter(report.sheets())))
    assert (float(printed.text), printed_unit.text) == (300, "MB/s")
    assert (stored.number, stored_unit.text) == (pytest.approx(300e6), "B/s")


def spread_fleet():
    """CPU holds everywhere, storage is all over the place, and one test never works."""
    study, broken = Study(), metric("import", category="network")
    for number, disk in enumerate((99, 73, 71, 119, 128, 100, 110, 88, 92, 86, 91, 94)):
        on = f"hv{number}"
        study.pair([99.9, 100, 100.1], [99.9, 100, 100.1 + number / 10], on=on)
        study.pair([99, 100, 101], [disk - 1, disk, disk + 1], DISK, on=on)
        study.pair("failed", "failed", broken, on=on)
    return study


def test_page_one_of_a_spread_fleet_shows_what_is_open():
    report = report_of(spread_fleet())
    assert report.headline.startswith("Storage over 12 systems may fall")
    assert figures(report.figures)[1:] == [("Lowest", "−29.0 % ?"), ("Tests not compared", "12")]
    assert report.figures[-1].detail == "Import"
    assert figures(report.worst.items)[:2] == [("hv2", "−29.0 % ?"), ("hv1", "−27.0 % ?")]
    (held,) = report.unaffected.items
    assert (held.label, held.detail) == ("CPU", "On all 12 systems; lowest shown")


def test_an_inconclusive_group_is_marked():
    data = spread_fleet().dataset()
    racks = {each: {"rack": f"r{place % 2}"} for place, each in enumerate(data.systems)}
    chart = build_report(Analysis(replace(data, attributes=racks)), BRIEF).impact
    assert chart.rows[0].bars[chart.panels.index("Storage")].text.endswith("?")


def test_no_key_figure_is_unchanged_while_the_gate_does_not_pass():
    report = report_of(Study().pair([99, 100, 101], [97.5, 98.5, 99.5]))
    assert report.figures[0].detail == "One result, level"


@pytest.mark.parametrize("hosts", [1, 9])
def test_nothing_is_plainly_unaffected_while_a_compared_state_has_unread_files(hosts):
    study = Study()
    for host in range(hosts):
        study.pair([99.9, 100, 100.1], [99.9, 100, 100.1], on=f"h{host}").add("Next", 100, on="h0")

    def listing(*unread, **choices):
        analysis = Analysis(replace(study.dataset(), unread=unread))
        found = build_report(analysis, replace(BRIEF, candidate="Post", **choices)).unaffected
        assert found.items
        return found.title, found.note

    assert listing() == listing("Next") == ("Unaffected", "")
    assert listing("Post") == ("Unaffected so far", "This may change: 1 file is not read.")
    assert listing(being_read=2)[1] == "This may change: 2 files are still being read."
