from dataclasses import replace

import pytest

from results.analysis.model import EVERYTHING, Filter
from tests.results.analysis.building import TIME, Study, workload
from tests.results.analysis.disks import FIO, NINETY_EIGHT, TWELVE, disks, io, matrix

DEPTHS = [1, 4, 16, 64]


def swept(before, after, works=None, study=None, **more):
    study = study or Study()
    works = works or matrix(queue_depth=DEPTHS)
    for state, values in (("Pre", before), ("Post", after)):
        for work, value in zip(works, values, strict=True):
            if value:
                study.add(state, value, work=work, file=work.label, **more)
    return study


def change_of(study):
    changes = study.analysis().sweep_changes()
    (index,) = changes.ranked(EVERYTHING)
    return changes[index]


def lines(study, axis=None):
    curves = study.analysis().sweeps().curves(EVERYTHING, axis)
    return [(each.state, [point.x for point in each.points]) for each in curves]


def test_the_answer_gives_the_peak_the_lightest_load_and_the_crossing():
    answer = swept([100, 380, 900, 1000], [110, 410, 810, 790]).analysis().answer()
    assert answer.verdict == "worse"
    assert answer.sentences[1] == (
        "Across queue depths, Score falls 19.0 % at the peak (1,000 to 810 points), but rises "
        "10.0 % at the lightest load (queue depth 1); the curves cross between queue depth 4 "
        "and 16."
    )


def test_a_peak_that_moves_has_the_interval_of_its_two_cells():
    def runs(*values):
        return [[value * 0.99, value, value * 1.01] for value in values]

    peak, _ = change_of(swept(runs(1, 4, 8, 10), runs(1, 4, 9, 7))).ends
    assert (peak.verdict, peak.pct) == ("worse", pytest.approx(-10))
    assert peak.interval_pct == pytest.approx((-12.02, -7.94), abs=0.01)


def test_a_peak_that_one_side_never_reached_is_not_compared():
    change = change_of(swept([100, 400, 900, 2000], [100, 400, 900, None]))
    assert (change.ends[0].where, change.ends[0].verdict) == ("at queue depth 16", "unchanged")


@pytest.mark.parametrize(
    ("after", "crossings"),
    [
        ([101, 99, 101, 99], []),
        ([110, 101, 99, 90], [(4, 16)]),
        ([110, 99, 101, 90], [(1, 64)]),
        ([110, 100, 90, 110], [(1, 16), (16, 64)]),
    ],
)
def test_only_settled_changes_cross(after, crossings):
    assert change_of(swept([100] * 4, after)).crossings == crossings


@pytest.mark.parametrize(
    ("before", "where"), [([40, 10, 8, 9], "at best"), ([1, 2, 4, 8], "at the heaviest load")]
)
def test_a_time_has_a_best_point_only_if_load_shortens_it(before, where):
    peak, _ = change_of(swept(before, [2 * it for it in before], what=TIME)).ends
    assert (peak.where, peak.pct, peak.performance_pct) == (where, 100, -50)


@pytest.mark.parametrize("axis", ["streams", "clients", "virtual_users"])
def test_users_are_swept_although_the_threads_that_play_them_follow(axis):
    works = [workload(str(n), threads=min(n, 8), parameters={axis: n}) for n in DEPTHS]
    study = swept([100, 380, 900, 1000], [110, 410, 810, 790], works)
    change = change_of(study)
    assert (change.sweep.axis.name, change.xs, change.sweep.fixed["threads"]) == (
        axis,
        DEPTHS,
        None,
    )
    assert f"between 4 and 16 {axis.split('_')[-1]}." in study.analysis().answer().text


@pytest.mark.parametrize(
    "name", ["clients {}", "Scale: 100 - Clients: {}", "{} connections", "scale 5 clients {}"]
)
def test_a_number_in_a_typed_workload_is_swept(name):
    works = [workload(name.format(n), name=name.format(n)) for n in DEPTHS]
    assert lines(swept([1] * 4, [1] * 4, works), "clients") == [("Pre", DEPTHS), ("Post", DEPTHS)]


@pytest.mark.parametrize(
    "works",
    [
        matrix(queue_depth=(1, 32)),
        [io(queue_depth=1), io(queue_depth=4, threads=2), io("write", queue_depth=16)],
        [io(queue_depth=n, parameters={"fsync": n}) for n in DEPTHS],
    ],
)
def test_workloads_that_are_few_or_differ_in_more_are_no_sweep(works):
    assert lines(swept([1] * len(works), [1] * len(works), works)) == []


def test_a_setting_may_follow_the_number_until_two_tests_share_a_point():
    def sized(size):
        return [
            replace(io(threads=n), parameters={"size": size(n)}, words={"size": str(size(n))})
            for n in DEPTHS
        ]

    assert len(lines(swept([1] * 4, [1] * 4, sized(lambda n: 1024 // n)))) == 2
    both = swept([1] * 8, [1] * 8, sized(lambda n: 1) + sized(lambda n: 2))
    assert [title.split(", ")[-1] for title in both.analysis().sweeps().titles] == [
        "size=1",
        "size=2",
    ]


def test_two_forms_of_a_report_are_one_sweep():
    study = Study()
    for n in DEPTHS:
        study.add("Pre", n, work=io(queue_depth=n)).add(
            "Post", n, work=io(queue_depth=n, cached=False)
        )
    assert change_of(study).xs == DEPTHS


def test_two_swept_numbers_give_a_grid_and_the_worst_sweep_is_named():
    def speed(work):
        return 0.7 if work.write_pct and work.block_size == 2**13 else 1

    analysis = disks(NINETY_EIGHT, speed, percentiles=()).analysis()
    assert (
        "In the worst of 14 sweeps (8k random write, across queue depths)" in analysis.answer().text
    )
    changes = analysis.sweep_changes()
    change = changes[changes.ranked(EVERYTHING)[0]]
    (grid,) = change.grids()
    assert (grid.down.name, grid.across[-1], len(grid.rows)) == ("block_size", "64", 7)
    assert [y for y, rows in grid.rows if all(row.verdict == "worse" for row in rows)] == ["8k"]
    pair = change.sweep.latency_and_throughput(change.metric)
    assert [each.key for each in pair] == ["total_latency_mean", "total_iops"]


def test_a_quiet_study_is_not_made_to_sound_worse():
    answer = disks(NINETY_EIGHT, percentiles=()).analysis().answer()
    assert (answer.verdict, "a typical one of 14" in answer.text) == ("unchanged", True)
    assert "fall" not in answer.text


def test_block_sizes_are_read_by_bandwidth_and_stay_out_of_the_answer_unless_they_cross():
    analysis = disks(TWELVE, lambda work: 0.8).analysis()
    assert analysis.sweeps()[0].lead.key == FIO["total_bandwidth"].key
    assert "sweep" not in analysis.answer().text
    crossing = disks(TWELVE, lambda work: 0.8 if work.block_size == 4096 else 1.2).analysis()
    assert "cross between 4k and 64k blocks" in crossing.answer().text


def test_a_filtered_answer_speaks_of_its_own_sweeps():
    study = swept([1, 2, 3, 4], [1, 2, 3, 2], study=swept([1, 2, 3, 4], [1, 2, 3, 4]), on="B")
    assert "on B" in study.analysis().answer().sentences[1]
    assert "unchanged at the peak" in study.analysis().answer(where=Filter(host="A")).text
