"""Response time against sessions, latency percentiles, and logon phases."""

import math
from collections.abc import Iterator, Sequence

from frontend.charts.parts import COLOURS, Figure, colour, dash, fitted, named_rows, plain, symbol
from frontend.charts.timelines import scale_of, scaled
from results.analysis.formatting import Scale
from results.analysis.timelines.profiles import LOGON, PHASES, Profile
from results.analysis.timelines.sessions import Mark, Ramp, mark_text

_MILLISECONDS = Scale(0.001, "ms", 0)
_MOST_LABELS = 9
_NARROW = 2.5  # Over a smaller ratio Plotly spaces a logarithmic axis's ticks evenly.
_HATCHES = ("", "/", "", ".", "")


def ramp_lines(ramps: Sequence[Ramp]) -> Figure | None:
    if not ramps:
        return None
    reported = {ramp.group: ramp for ramp in ramps}.values()
    middle = max(ramp.response.x[-1] for ramp in ramps) / 2
    names = dict(zip((r.name for r in ramps), fitted([r.name for r in ramps], 70), strict=True))
    states = dict(
        zip((r.log.state for r in ramps), fitted([r.log.state for r in ramps], 70), strict=True)
    )
    marks = [
        (r, r.vsimax, f"{names[r.name]} · VSImax, estimate", "dash") for r in ramps if r.vsimax
    ]
    marks += [
        (r, r.reported, f"{states[r.log.state]} · VSImax, Analyzer", "solid")
        for r in reported
        if r.reported
    ]
    layout = {
        "height": 480,
        "showlegend": True,
        "xaxis": {"title": {"text": "Active sessions"}, "rangemode": "tozero", "zeroline": False},
        "yaxis": {
            "title": {"text": "Response time, ms (estimate; lower is better)"},
            "rangemode": "tozero",
            "zeroline": False,
        },
        "shapes": [_upright(ramp, mark, style) for ramp, mark, _, style in marks],
        "annotations": [
            _flag(ramp, mark, words, place, middle)
            for place, (ramp, mark, words, _) in enumerate(marks)
        ],
    }
    return {
        "data": [trace for ramp in ramps for trace in _ramp_traces(ramp, names[ramp.name])],
        "layout": layout,
    }


def _ramp_traces(ramp: Ramp, name: str) -> Iterator[Figure]:
    ink = colour(ramp.group)
    shared = {"type": "scatter", "name": name, "legendgroup": str(ramp.log.id), "showlegend": False}
    shared["hoverlabel"] = {"namelength": -1}
    yield shared | {
        "mode": "markers",
        "x": ramp.response.x,
        "y": scaled(ramp.response.values, _MILLISECONDS),
        "marker": {"color": ink, "size": 5, "opacity": 0.4},
        "hovertemplate": "%{x} sessions: mean response %{y:,.0f} ms",
    }
    yield shared | {
        "mode": "lines",
        "showlegend": True,
        "x": ramp.index_average.x,
        "y": scaled(ramp.index_average.values, _MILLISECONDS),
        "line": {"color": ink, "width": 2.5, "dash": dash(ramp.group)},
        "hovertemplate": "%{x} sessions: index average %{y:,.0f} ms",
    }
    if ramp.threshold:
        yield shared | {
            "mode": "lines",
            "x": [0, ramp.response.x[-1]],
            "y": scaled([ramp.threshold.value] * 2, _MILLISECONDS),
            "line": {"color": ink, "width": 1.25, "dash": "dot"},
            "hovertemplate": "Threshold, estimate: %{y:,.0f} ms",
        }


def _upright(ramp: Ramp, mark: Mark, style: str) -> Figure:
    line = {"color": colour(ramp.group), "width": 1.25, "dash": style}
    ends = {"x0": mark.value, "x1": mark.value, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", "line": line, **ends}


def _flag(ramp: Ramp, mark: Mark, words: str, place: int, middle: float) -> Figure:
    return {
        "text": f"{words}: {mark_text(mark)}",
        "x": mark.value,
        "xanchor": "right" if mark.value > middle else "left",
        "yref": "paper",
        "y": 1,
        "yanchor": "top",
        "borderpad": 2,
        "yshift": -4 - 22 * place,
        "showarrow": False,
        "bgcolor": "var(--surface)",
        "bordercolor": colour(ramp.group),
    }


def percentile_curves(profile: Profile, states: Sequence[str]) -> Figure:
    """Each further nine is one step, so that the tail has room. `states` fixes the colours."""
    ranks = [part.percentile or 0 for part in profile.parts]
    x = [-math.log10(1 - rank / 100) for rank in ranks]
    everything = [cell.value for part in profile.parts for cell in part.cells]
    scale = scale_of([min(filter(None, everything), default=0)], profile.metric.unit)
    names, labelled = fitted(states, 40), _spaced(x)
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": names[group],
            "x": x,
            "y": scaled((part.cells[column].value for part in profile.parts), scale),
            "text": [f"p{rank:g}" for rank in ranks],
            "line": {"color": colour(group)},
            "marker": {"size": 8, "symbol": symbol(group)},
            "connectgaps": True,
            "hovertemplate": "%{text}: %{y:,.4~r}",
        }
        for column, state in enumerate(profile.states[: 2 * COLOURS])
        for group in [states.index(state)]
    ]
    fixed = {"fixedrange": True, "zeroline": False}
    layout = {
        "height": 340,
        "showlegend": True,
        "xaxis": fixed
        | {
            "title": {"text": "Percentile"},
            "tickvals": [x[place] for place in labelled],
            "ticktext": [f"{ranks[place]:g}" for place in labelled],
        },
        "yaxis": fixed
        | {
            "title": {"text": f"Latency, {plain(scale.unit)} (lower is better)"},
            "type": "log",
            "tickformat": ",.12~r",
            "tickvals": _log_ticks([y for y in scaled(everything, scale) if y and y > 0]),
            "ticklabelstandoff": 6,
        },
    }
    return {"data": traces, "layout": layout}


def _spaced(places: Sequence[float]) -> list[int]:
    """Which of these rising places have room for a label, starting from the tail."""
    kept = [len(places) - 1]
    for index in reversed(range(len(places) - 1)):
        if places[kept[-1]] - places[index] >= (places[-1] - places[0]) / _MOST_LABELS:
            kept.append(index)
    return kept[::-1]


def _log_ticks(values: Sequence[float]) -> list[float] | None:
    """Round numbers for a logarithmic axis. Plotly's own 7, 8, 9 and 10 overprint."""
    if not values or max(values) < _NARROW * min(values):
        return None
    low, high = min(values), max(values)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [digit * 10.0**power for power in powers for digit in digits]
        ticks = [tick for tick in ticks if low / 1.25 <= tick <= high * 1.25]
        if len(ticks) <= _MOST_LABELS:
            break
    return ticks[:: math.ceil(len(ticks) / _MOST_LABELS)]


def phase_stacks(profiles: Sequence[Profile]) -> Figure | None:
    """The total is a mark of its own, because a tool's phases need not add up to it."""
    if not profiles:
        return None
    places = [profile.place for profile in profiles]
    common = set.intersection(*map(set, places))
    bars = [
        (
            " · ".join([state, *(part for part in place if part not in common)]),
            {part.metric.key: part.cells[column].value for part in profile.parts},
        )
        for profile, place in zip(profiles, places, strict=True)
        for column, state in enumerate(profile.states)
    ]

    def trace(key: str, name: str) -> Figure:
        x = [values.get(key) for _, values in bars]
        return {"name": name, "x": x, "y": list(range(len(bars))), "hovertemplate": "%{x:.2f} s"}

    traces = [
        trace(key, name)
        | {
            "type": "bar",
            "orientation": "h",
            "marker": {
                "color": colour(place),
                "line": {"color": "var(--surface)", "width": 1},
                "pattern": {"shape": _HATCHES[place], "fillmode": "overlay", "fgopacity": 0.25},
            },
        }
        for place, (key, name) in enumerate(PHASES.items())
    ]
    diamond = {"symbol": "diamond", "size": 12, "color": "var(--text)"}
    traces.append(trace(LOGON, "Total") | {"type": "scatter", "mode": "markers", "marker": diamond})
    layout = {
        "height": 110 + 44 * len(bars),
        "barmode": "stack",
        "bargap": 0.35,
        "showlegend": True,
        "legend": {"traceorder": "normal"},
        "xaxis": {"title": {"text": "Logon time, s (lower is better)"}, "fixedrange": True},
        "yaxis": named_rows([name for name, _ in bars]),
    }
    return {"data": [each for each in traces if any(each["x"])], "layout": layout}
