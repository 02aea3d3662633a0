from datetime import datetime
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from results.analysis.dataset import System
from results.analysis.model import AnalysisError
from results.analysis.timelines.logs import Log, chosen
from results.analysis.timelines.overlay import View, overlay
from results.analysis.timelines.samples import Samples, line_of
from results.analysis.timelines.sessions import ramp
from results.analysis.timelines.windows import Stretch, window_value


def samples(x, values=None):
    return Samples.of(np.array(x, float), np.array(x if values is None else values, float))


def log(state="Pre", host="A", start=None, offset=None, points=1):
    return Log(
        id=1, run_id=1, filename="a.csv", system=System(host, host, None), state=state, load="Idle",
        target=None, workload=None, start=start, utc_offset_minutes=offset, points=points,
    )  # fmt: skip


def lines(*logs, **view):
    named = chosen([each for each, _ in logs])
    found = overlay(list(zip(named, [each for _, each in logs], strict=True)), View(**view))
    return [(trace.line.x, trace.line.values) for trace in found.traces], found


def test_thinning_keeps_a_one_sample_peak_and_trough_and_the_gap():
    x = np.delete(np.arange(300_000), slice(200_000, 210_000))
    values = np.full(len(x), 50.0)
    values[123_457], values[777] = 99, 1
    line = line_of(samples(x, values), -inf, inf)
    assert line.thinned
    assert len(line.x) <= 5000
    assert line.x[line.values.index(99)] == 123_457
    assert line.x[line.values.index(1)] == 777
    gap = line.values.index(None)
    assert (line.x[gap - 1], line.x[gap + 1], line.values.count(None)) == (199_999, 210_000, 1)


def test_a_narrow_range_has_every_sample_and_one_more_each_side():
    line = line_of(samples(np.arange(300_000)), 1000, 1003)
    assert (line.x, line.thinned) == ([999, 1000, 1001, 1002, 1003], False)


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([0, 1, 1, 1, 1, 1, 1, 1, -5, 40, 900]), min_size=1, max_size=300))
def test_any_time_stamps_give_a_bounded_ordered_line_with_both_extremes(steps):
    values = np.random.default_rng(len(steps)).random(len(steps))
    line = line_of(samples(np.cumsum(steps), values), -inf, inf, most=30)
    assert len(line.x) == len(line.values) <= 30
    assert line.x == sorted(line.x)
    assert {values.min(), values.max()} <= set(line.values)


def test_many_wide_gaps_stay_within_the_limit():
    x = (np.arange(990)[:, None] * 100_000 + np.arange(30)).ravel()
    line = line_of(samples(x, np.random.default_rng(1).random(len(x))), -inf, inf)
    assert len(line.x) <= 5000


def test_the_moving_average_is_centred_and_does_not_depend_on_the_zoom():
    pair = log(), samples(range(6), [0, 3, 6, 0, 0, 9])
    assert lines(pair, show="average", width=2)[0][0][1] == [1.5, 3, 3, 2, 3, 4.5]
    assert lines(pair, show="average", width=2, start=2, end=3)[0][0][1] == [3, 3, 2]


def test_hours_without_samples_are_gaps():
    x = [*range(0, 7200, 600), *range(14_400, 18_000, 600)]
    pair = log(), samples(x, [1, 2, 3, 4, 5, 9] + [2] * 6 + [7] * 6)
    assert lines(pair, show="hourly_mean")[0] == [([0, 3600, 9000, 14_400], [4, 2, None, 7])]
    assert lines(pair, show="hourly_max")[0][0][1] == [9, 2, None, 7]


def test_time_of_day_lays_the_days_over_each_other():
    pair = log(start=datetime(2018, 1, 1, 23)), samples(np.arange(26) * 3600, range(26))
    ((x, values),), _ = lines(pair, axis="day", show="hourly_mean")
    assert x == [hour * 3600 for hour in range(24)]
    assert (values[23], values[0], values[1]) == ((0 + 24) / 2, (1 + 25) / 2, 2)


def test_dates_are_brought_into_one_zone_and_a_log_without_a_clock_is_named():
    found, whole = lines(
        (log("Pre", start=datetime(1970, 1, 1, 9), offset=0), samples([0, 1])),
        (log("Post", start=datetime(1970, 1, 1, 10), offset=60), samples([0, 1])),
        (log("Later"), samples([0, 1])),
        axis="date",
    )
    assert [x for x, _ in found] == [[32_400, 32_401]] * 2
    assert whole.notes[0].startswith("Later: the file has no clock time")
    assert "UTC+0" in whole.notes[1]


def test_a_log_written_newest_first_starts_at_its_oldest_sample():
    pair = log(start=datetime(1970, 1, 1, 0, 1)), samples([0, -10, -20], [3, 2, 1])
    found, whole = lines(pair)
    assert found == [([0, 10, 20], [1, 2, 3])]
    assert "run backwards" in whole.notes[0]
    assert lines(pair, axis="date")[0][0][0] == [40, 50, 60]


def test_a_large_snapshot_keeps_its_spread_and_covers_no_window():
    snapshot = samples(np.zeros(20_000), np.arange(20_000))
    ((_, values),), whole = lines((log(), snapshot))
    assert (len(values), min(values), max(values)) == (5000, 0, 19_999)
    assert whole.traces[0].mean == 9999.5
    assert window_value(snapshot, Stretch(0, 60), "mean") is None


def test_every_cell_is_drawn_before_any_repetition_and_names_tell_them_apart():
    logs = [log("Pre")] * 20 + [log("Post", "B")]
    named = chosen(logs)
    repetitions = [f"Pre · A · run {number}" for number in range(1, 12)]
    assert [each.name for each in named] == [*repetitions, "Post · B"]
    assert [each.group for each in named] == [0] * 11 + [1]
    assert len(chosen([log(points=20_000_000)] * 5)) == 2


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (range(2000), 599.5),
        (range(0, 1200, 60), 570),
        (range(900), None),
        ([*range(600), *range(-3000, 2000)], None),
        ([*range(5000), *range(1400, 9000)], 599.5),
        ([*range(2000), *range(2000)], 599.5),
        (range(300, 2000), None),
        ([*range(400), *range(700, 2000)], None),
    ],
)
def test_a_window_has_a_value_only_where_the_log_covers_it(x, expected):
    assert window_value(samples(x), Stretch(0, 1200), "mean") == expected


def test_logons_at_random_moments_cover_a_window():
    x = np.random.default_rng(3).exponential(30, 200).cumsum()
    assert window_value(samples(x - x[0], np.full(200, 8)), Stretch(0, 1200), "max") == 8


def test_a_window_is_named_in_its_largest_whole_unit():
    assert Stretch(0, 1200).text == "first 20 minutes"
    assert Stretch(0, 3600).text == "first hour"
    assert Stretch(7200, 86_400).text == "hours 2 to 24"
    assert Stretch(0.5, 90).text == "seconds 0.5 to 90"


@pytest.mark.parametrize(
    "view", [{"axis": "x"}, {"width": 0}, {"start": 5, "end": 5}, {"end": float("nan")}]
)
def test_an_impossible_view_is_refused(view):
    with pytest.raises(AnalysisError):
        View(**view)


def test_a_ramp_leaves_out_the_logoffs():
    series = {
        "active_sessions": np.array([1.0, 1, 2, 2, 1]),
        "vsi_response": np.array([1.0, 2, 3, 5, 9]),
        "vsi_index_average": np.array([1.0, 1.5, 3, 2, 9]),
    }
    found = ramp(chosen([log()])[0], series, {}, None)
    assert (found.response.x, found.response.values) == ([1, 2], [1.5, 4])
    assert found.index_average.values == [1.5, 3]
