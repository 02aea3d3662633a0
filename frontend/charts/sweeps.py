"""Charts of a sweep, with a line for each state."""

from collections.abc import Sequence
from typing import Any

from frontend.charts.parts import Figure, colour, fitted, plain, symbol
from results.analysis.formatting import capitalised
from results.analysis.sweeps.curves import Curve, curve_names, scale_of, titled
from results.reports.pens import state_pen


def along_the_axis(curves: Sequence[Curve]) -> Figure | None:
    """The points are evenly spaced, as most sweeps double at each step."""
    if not curves:
        return None
    axis, scale = curves[0].sweep.axis, scale_of(curves)
    xs = sorted({point.x for curve in curves for point in curve.points})
    traces = [
        {
            "x": [xs.index(point.x) for point in curve.points],
            "y": [point.value / scale.factor for point in curve.points],
            "text": [f"{axis.words(it.x)}: {plain(it.text(scale))}" for it in curve.points],
        }
        for curve in curves
    ]
    across = {
        "title": {"text": capitalised(axis.label)},
        "tickvals": list(range(len(xs))),
        "ticktext": list(map(axis.tick, xs)),
        "zeroline": False,
    }
    return _figure(curves, traces, across, _value_axis(curves))


def latency_against_throughput(latency: Sequence[Curve], rates: Sequence[Curve]) -> Figure | None:
    """Where a line turns upwards, more load buys only waiting."""
    rate_of = {(each.state, each.generation): {it.x: it for it in each.points} for each in rates}
    latency = [each for each in latency if (each.state, each.generation) in rate_of]
    if not latency:
        return None
    axis, up, across = latency[0].sweep.axis, scale_of(latency), scale_of(rates)
    traces = []
    for curve in latency:
        own = rate_of[curve.state, curve.generation]
        both = [(own[point.x], point) for point in curve.points if point.x in own]
        traces.append(
            {
                "x": [rate.value / across.factor for rate, _ in both],
                "y": [wait.value / up.factor for _, wait in both],
                "text": [
                    plain(f"{axis.words(rate.x)}: {rate.text(across)}, {wait.text(up)}")
                    for rate, wait in both
                ],
            }
        )
    return _figure(latency, traces, _value_axis(rates), _value_axis(latency))


def _value_axis(curves: Sequence[Curve]) -> dict[str, Any]:
    return {"title": {"text": plain(titled(curves), 60)}, "rangemode": "tozero"}


def _figure(
    curves: Sequence[Curve], traces: Sequence[Figure], across: Figure, up: Figure
) -> Figure:
    """The first curve is the baseline's."""
    names = fitted(curve_names(curves), 40)
    data = [
        trace
        | {
            "type": "scatter",
            "mode": "lines+markers",
            "name": names[place],
            "marker": {"size": 7, "symbol": symbol(place)},
            "line": {"color": colour(ink), "dash": dash},
            "hoverinfo": "name+text",
            "hoverlabel": {"namelength": -1},
        }
        for place, trace in enumerate(traces)
        for ink, dash in [state_pen(place)]
    ]
    return {"data": data, "layout": {"showlegend": True, "xaxis": across, "yaxis": up}}
