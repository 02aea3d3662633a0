"""Series over time."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from frontend.charts.parts import COLOURS, Figure, colour, dash, fitted, named_rows, plain
from results.analysis.formatting import DIRECTION_WORDS, Scale, scale_for
from results.analysis.timelines.overlay import AXES, Overlay, Trace
from results.analysis.timelines.samples import DAY, HOUR
from results.models import Metric

_FEW_POINTS = 100
_LATEST_MS = 2e14


def scale_of(values: Iterable[float | None], unit: str) -> Scale:
    """An axis takes the prefix that suits its largest value."""
    return scale_for([max((abs(value) for value in values if value), default=0)], unit)


def scaled(values: Iterable[float | None], scale: Scale) -> list[float | None]:
    return [None if value is None else float(f"{value / scale.factor:.7g}") for value in values]


def moments(seconds: Sequence[float]) -> list[str]:
    """As text, because Plotly would shift numbers into the browser's time zone."""
    milliseconds = (np.array(seconds) * 1000).round().clip(-_LATEST_MS, _LATEST_MS)
    return [str(text) for text in np.datetime_as_string(milliseconds.astype("datetime64[ms]"))]


def overlay_lines(overlay: Overlay, metric: Metric) -> Figure | None:
    if not overlay.traces:
        return None
    scale = scale_of((v for trace in overlay.traces for v in trace.line.values), metric.unit)
    title = ", ".join(filter(None, [metric.label, scale.unit]))
    values_axis = {
        "title": {"text": f"{plain(title, 50)} ({DIRECTION_WORDS[metric.better]})"},
        "rangemode": "tozero",
        "ticklabelstandoff": 6,
        "exponentformat": "SI",
        "zeroline": False,
        "fixedrange": True,
    }
    if overlay.view.show == "raw" and all(trace.is_snapshot for trace in overlay.traces):
        return _strips(overlay.traces, scale, values_axis)
    layout = {
        "height": 440,
        "showlegend": True,
        "hovermode": "x unified" if len(overlay.traces) <= COLOURS else "closest",
        # With a revision, a hidden trace stays hidden through a zoom.
        "legend": {"uirevision": "kept", "itemsizing": "constant"},
        "xaxis": _time_axis(overlay),
        "yaxis": values_axis,
    }
    names = fitted([trace.name for trace in overlay.traces], 80)
    traces = [
        part
        for trace, name in zip(overlay.traces, names, strict=True)
        for part in _line(trace, name, scale, overlay.view.show)
    ]
    return {"data": traces, "layout": layout}


def _line(trace: Trace, name: str, scale: Scale, show: str) -> list[Figure]:
    seconds, values = trace.line.x, trace.line.values
    if show.startswith("hourly"):
        seconds, values = _levels(trace)
    x, y = moments(seconds), scaled(values, scale)
    is_dense = show == "raw" and len(x) > 10 * _FEW_POINTS
    shared = {
        "type": "scatter",
        "name": name,
        "uid": f"log{trace.log.id}",
        "legendgroup": str(trace.log.id),
        "marker": {"color": colour(trace.group), "size": 5},
        "hovertemplate": f"%{{y:,.4~r}} {plain(scale.unit).replace('%{', '% {')}",
        "hoverlabel": {"namelength": -1},
    }
    line = {
        "x": x,
        "y": y,
        "mode": "markers" if trace.is_snapshot else "lines" + "+markers" * (len(x) <= _FEW_POINTS),
        "opacity": 0.7 if is_dense else 1,
        "line": {
            "color": colour(trace.group),
            "width": 1 if is_dense else 1.75,
            "shape": "hv" if show.startswith("hourly") else "linear",
            "dash": dash(trace.group),
        },
    }
    # A sample between two gaps has no line to show it.
    padded = [None, *y, None]
    alone = [n for n in range(len(y)) if padded[n] is None and padded[n + 2] is None]
    dots = {
        "x": [x[n] for n in alone],
        "y": [y[n] for n in alone],
        "mode": "markers",
        "uid": f"dots{trace.log.id}",
        "showlegend": False,
        "hovertemplate": None,
        "hoverinfo": "skip",
    }
    return [shared | line] + [shared | dots] * bool(alone)


def _levels(trace: Trace) -> tuple[list[float], list[float | None]]:
    """Steps, each over the part of its hour that the log covers. The last of a row needs an end."""
    first, last = trace.span
    points: list[tuple[float, float | None]] = []
    hours, values = trace.line.x, trace.line.values
    for hour, value, following in zip_longest(hours, values, values[1:]):
        points.append((max(hour, first), value))
        if value is not None and following is None:
            points.append((min(hour + HOUR, last), value))
    return [x for x, _ in points], [value for _, value in points]


def _time_axis(overlay: Overlay) -> dict[str, Any]:
    view = overlay.view
    first, last = overlay.extent
    margin = (last - first) / 200 or 1
    whole = (first - margin if view.axis == "date" else max(first - margin, 0), last + margin)
    start = whole[0] if view.start is None else view.start
    end = max(whole[1] if view.end is None else view.end, start + 0.001)
    earliest, latest = moments([min(whole[0], start), max(whole[1], end)])
    axis: dict[str, Any] = {
        "type": "date",
        "title": {"text": AXES[view.axis]},
        "range": moments([start, end]),
        "ticklabelstandoff": 6,
        "minallowed": earliest,
        "maxallowed": latest,
        "hoverformat": "%a %-d %b %Y, %H:%M:%S",
    }
    if view.axis == "date":
        return axis
    day = "Day %-j" if view.axis == "elapsed" and last > DAY else ""
    below = f"<br>{day}" if day else ""
    clock = "%H:%M" if view.axis == "day" or day else "%H:%M:%S"
    stops = [
        (None, 999, f"%H:%M:%S.%L{below}"),
        (1000, 59_999, f"%H:%M:%S{below}"),
        (60_000, DAY * 1000 - 1, f"{clock}{below}"),
        (DAY * 1000, None, day or clock),
    ]
    return axis | {
        "hoverformat": f"{day} %H:%M:%S".strip(),
        "tickformatstops": [
            {"dtickrange": [low, high], "value": form} for low, high, form in stops
        ],
    }


def _strips(traces: Sequence[Trace], scale: Scale, values_axis: dict[str, Any]) -> Figure:
    """Samples that have no times, each log's on a line of its own."""
    data = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": scaled(trace.line.values, scale),
            "y": [place] * len(trace.line.values),
            "marker": {"color": colour(trace.group), "size": 10, "opacity": 0.55},
            "hoverinfo": "x",
        }
        for place, trace in enumerate(traces)
    ]
    layout = {
        "height": 110 + 44 * len(traces),
        "showlegend": False,
        "xaxis": values_axis,
        "yaxis": named_rows([trace.name for trace in traces]),
    }
    return {"data": data, "layout": layout}
