"""A history's trend in one category: a line and a band for each group, and the events."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from frontend.charts.parts import Figure, colour, dash, fitted, plain, symbol
from results.analysis.formatting import counted, percent_text
from results.analysis.history.model import TrendLine
from results.analysis.model import Interval

_MOST_DOTS = 40
_LEAST_REACH = 4  # Percent, so that noise alone does not fill the chart.


def shared_scale(lines: Sequence[TrendLine]) -> Interval:
    """For all of a page's charts, so that a steeper line is a larger change."""
    ends = [end for line in lines for band in line.band_pct for end in band or ()]
    return min([-_LEAST_REACH, *ends]) - 0.5, max([_LEAST_REACH, *ends]) + 0.5


def trend_chart(
    lines: Sequence[TrendLine],
    states: Sequence[str],
    groups: Sequence[str],
    numbers: Mapping[str, int],
    link: Callable[[TrendLine, str], str],
    ticks: int,
    scale: Interval,
) -> Figure:
    """`groups` fixes each label's colour across charts, and `numbers` are the events', by id."""
    names, traces = fitted(states, 18), []
    for line, label in zip(lines, fitted([line.label for line in lines], 32), strict=True):
        place = groups.index(line.label)
        shared = {"type": "scatter", "legendgroup": label}
        traces += [shared | _band(line, place), shared | _line(line, label, place, names)]
        traces[-1]["customdata"] = [link(line, state) for state in states]
    every = -(-len(states) // ticks)
    shown = list(range(len(states) - 1, -1, -every))
    layout = {
        "height": 290,
        "showlegend": len(groups) > 1,
        "hovermode": "closest",
        "margin": {"t": 24, "r": 8},
        "legend": {"y": -0.14, "yanchor": "top", "tracegroupgap": 0, "traceorder": "normal"},
        "xaxis": {
            "tickvals": shown,
            "ticktext": [names[place] for place in shown],
            "range": [-0.5, len(states) - 0.5],
            "tickangle": 0,
            "zeroline": False,
            "showgrid": False,
        },
        "yaxis": {"ticksuffix": " %", "range": scale, "fixedrange": True},
        **_marks(lines, states, numbers),
    }
    return {"data": traces, "layout": layout}


def _band(line: TrendLine, place: int) -> dict[str, Any]:
    known = [(x, band) for x, band in enumerate(line.band_pct) if band]
    return {
        "x": [x for x, _ in known + known[::-1]],
        "y": [round(y, 2) for y in [*(b[0] for _, b in known), *(b[1] for _, b in known[::-1])]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour(place),
        "opacity": 0.16,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _line(line: TrendLine, label: str, place: int, names: Sequence[str]) -> dict[str, Any]:
    return {
        "name": label,
        "meta": "links",
        "x": list(range(len(names))),
        "y": line.performance_pct,
        "mode": "lines+markers" if len(names) <= _MOST_DOTS else "lines",
        "connectgaps": True,
        "line": {"color": colour(place), "width": 2, "dash": dash(place)},
        "marker": {"size": 6, "symbol": symbol(place)},
        "text": [
            f"{label}, {name}<br>{percent_text(pct)} on {counted(hosts, 'host')}"
            for name, pct, hosts in zip(names, line.performance_pct, line.hosts, strict=True)
        ],
        "hoverinfo": "text",
    }


def _marks(
    lines: Sequence[TrendLine], states: Sequence[str], numbers: Mapping[str, int]
) -> dict[str, Any]:
    """A numbered rule at each state where an event begins. A drift's number stands at its end."""
    at: dict[int, dict[int, Any]] = {}
    for event in (each for line in lines for each in line.events if each.id in numbers):
        at.setdefault(states.index(event.until), {})[numbers[event.id]] = event
    shapes, annotations = [], []
    for place, events in at.items():
        is_open = any(event.open and event.worse for event in events.values())
        ink = "var(--worse)" if is_open else "var(--muted)"
        rule = {"x0": place, "x1": place, "y0": 0, "y1": 1, "yref": "paper"}
        shapes.append(rule | {"type": "line", "line": {"color": ink, "width": 1, "dash": "dot"}})
        annotations.append(
            {
                "x": place,
                "y": 1,
                "yref": "paper",
                "yanchor": "bottom",
                "showarrow": False,
                "text": f"<b>{', '.join(map(str, sorted(events)))}</b>",
                "font": {"color": ink},
                "hovertext": "<br>".join(plain(event.text) for event in events.values()),
            }
        )
    return {"shapes": shapes, "annotations": annotations}
