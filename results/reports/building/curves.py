"""A chart of lines, on a scale of round numbers."""

import math
from collections.abc import Sequence

from results.analysis.formatting import scale_for
from results.reports.model import Curve, Entry, LineChart

MOST_CURVES = 6
_STEPS = 5


def line_chart(
    title: str,
    note: str,
    *,
    x_title: str,
    y_title: str,
    places: Sequence[str],
    curves: Sequence[Curve],
) -> LineChart:
    numbers = [point.number for each in curves for point in each.points if point.number is not None]
    low, high = min([0.0, *numbers]), max([0.0, *numbers])
    rough = (high - low or 1) / _STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step)
    values = [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
    scale = scale_for(values, "")
    ticks = tuple(Entry(scale.text(value), value) for value in values)
    return LineChart(title, note, x_title, y_title, tuple(places), tuple(curves), ticks)
