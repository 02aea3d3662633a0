"""Charts of comparisons, trends and capacity."""

from collections.abc import Sequence

from frontend.charts.parts import Figure, dash, fitted, plain, symbol
from results.analysis.capacity import CapacityRow
from results.analysis.dataset import System
from results.analysis.model import Cell, Interval, Row
from results.analysis.views import Trend

MOST_BARS = 14
MOST_LINES = 12
_LONGEST_LABEL = 76
_FILLS = {"worse": "var(--worse-fill)", "better": "var(--better-fill)"}


def fitted_parts(rows: Sequence[Sequence[str]], width: int = 48) -> list[str]:
    """A label for each row, from its parts that are not blank."""
    columns = [fitted(column, width) for column in zip(*rows, strict=True)]
    return [" · ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]


def _system_names(systems: Sequence[System]) -> list[str]:
    """Blank where there is only one, and a guest without its host where that is enough."""
    brief = [system.guest or system.host for system in systems]
    if len(set(brief)) < len(set(systems)):
        return [system.name for system in systems]
    return [name * (len(set(systems)) > 1) for name in brief]


def change_bars(rows: Sequence[Row], *, with_state: bool = False) -> Figure | None:
    """The first rows that have a change, each with its true sign and its verdict's colour."""
    rows = [row for row in rows if row.change_pct is not None][:MOST_BARS]
    loads = len({row.load for row in rows}) > 1
    tools = len({(row.title, row.metric.tool) for row in rows}) > len({row.title for row in rows})
    places = fitted_parts(
        [
            (row.metric.tool_name * tools, system, row.state * with_state, row.load * loads)
            for row, system in zip(rows, _system_names([row.system for row in rows]), strict=True)
        ]
    )
    room = max(48, _LONGEST_LABEL - max(map(len, places), default=0))
    titles = fitted([row.title for row in rows], room)
    labels = [" · ".join(filter(None, parts)) for parts in zip(titles, places, strict=True)]
    return _bars(
        [
            (
                label,
                row.change_pct or 0,
                row.interval_pct,
                f"{row.percent_text} {row.verdict_text}",
                row.verdict,
            )
            for row, label in zip(rows, labels, strict=True)
        ],
        "Change against the baseline",
    )


def extra_host_bars(rows: Sequence[CapacityRow]) -> Figure | None:
    """In whole hosts where those are known, since a percentage would not tally with them."""
    rows = [row for row in rows if not row.is_baseline and row.extra_hosts_pct is not None]
    rows = rows[: 2 * MOST_BARS]
    loads = len({row.load for row in rows}) > 1
    subjects = len({row.subject for row in rows}) > 1
    labels = fitted_parts(
        [
            (row.state, system, row.load * loads, row.subject * subjects)
            for row, system in zip(rows, _system_names([row.system for row in rows]), strict=True)
        ]
    )
    counted = all(row.extra_hosts is not None for row in rows)
    figures = [
        (row.extra_hosts or 0, row.extra_hosts_range, f"{row.extra_hosts_text} extra")
        if counted
        else (row.extra_hosts_pct or 0, row.extra_hosts_interval_pct, row.extra_hosts_pct_text)
        for row in rows
    ]
    return _bars(
        [
            (label, *figure, row.verdict or "")
            for label, figure, row in zip(labels, figures, rows, strict=True)
        ],
        "Extra hosts for the same users (fewer is better)",
        whole=counted,
    )


def _bars(
    bars: list[tuple[str, float, Interval | None, str, str]], title: str, *, whole: bool = False
) -> Figure | None:
    if not bars:
        return None
    labels, values, intervals, texts, verdicts = zip(*bars, strict=True)
    ends = [interval or (value, value) for value, interval in zip(values, intervals, strict=True)]
    places = list(range(len(bars)))
    # A wild interval would otherwise squeeze every bar to nothing.
    reach = 3 * max(*map(abs, values), 5)
    low = max(min(0, *(end[0] for end in ends)), -reach)
    high = min(max(0, *(end[1] for end in ends)), reach)
    margin = (high - low or 1) * 0.03
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": places,
        "marker": {"color": [_FILLS.get(each, "var(--neutral-fill)") for each in verdicts]},
        "hovertext": [f"{label}<br>{text}" for label, text in zip(labels, texts, strict=True)],
        "hoverinfo": "text",
        "error_x": {
            "visible": any(intervals),
            "array": [end[1] - value for value, end in zip(values, ends, strict=True)],
            "arrayminus": [value - end[0] for value, end in zip(values, ends, strict=True)],
            "color": "var(--text)",
            "thickness": 1,
        },
    }
    rows_axis = {"range": [len(bars) - 0.5, -0.5], "tickvals": places, "fixedrange": True}
    rows_axis |= {"showgrid": False, "zeroline": False, "ticklabelstandoff": 8}
    layout = {
        "height": 84 + 25 * max(len(bars), 2),
        "bargap": 0.32,
        "showlegend": False,
        "xaxis": {
            "title": {"text": title},
            "ticksuffix": "" if whole else " %",
            "dtick": 1 if whole and high - low < 10 else None,
            "range": [low - margin, high + margin],
            "fixedrange": True,
        },
        "yaxis": rows_axis | {"ticktext": labels},
        "yaxis2": rows_axis
        | {"ticktext": texts, "overlaying": "y", "side": "right", "automargin": True},
    }
    # An axis is drawn only if some trace uses it.
    figures = {"type": "scatter", "x": [], "y": [], "yaxis": "y2"}
    return {"data": [trace, figures], "layout": layout}


def run_dots(sides: Sequence[tuple[str, Cell | None]], axis_title: str) -> Figure | None:
    """Each side's repetitions, so that the eye can check the verdict."""
    measured = [(name, cell) for name, cell in sides if cell and cell.values]
    names = fitted([name for name, _ in measured], 40)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": cell.values,
            "y": [place] * len(cell.values),
            "marker": {"size": 11, "opacity": 0.75, "symbol": symbol(place)},
            "hoverinfo": "x",
        }
        for place, (_, cell) in enumerate(measured)
    ]
    layout = {
        "height": 190,
        "showlegend": False,
        "xaxis": {"title": {"text": plain(axis_title)}, "exponentformat": "SI", "zeroline": False},
        "yaxis": {
            "tickvals": list(range(len(measured))),
            "ticktext": [
                f"{name} (n = {cell.n})" for name, (_, cell) in zip(names, measured, strict=True)
            ],
            "range": [len(measured) - 0.5, -0.5],
            "zeroline": False,
            "fixedrange": True,
        },
    }
    return {"data": traces, "layout": layout} if traces else None


def trend_lines(trends: Sequence[Trend]) -> Figure | None:
    if not trends:
        return None
    states = fitted([point.state for point in trends[0].points], 40)
    names = fitted([trend.label for trend in trends[:MOST_LINES]], 80)
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": names[place],
            "x": list(range(len(states))),
            "y": [point.performance_pct for point in trend.points],
            "marker": {"size": 8, "symbol": symbol(place)},
            "line": {"dash": dash(place)},
            "text": [p.summary.performance_text if p.summary else "" for p in trend.points],
            "hoverinfo": "name+text",
            "hoverlabel": {"namelength": -1},
        }
        for place, trend in enumerate(trends[:MOST_LINES])
    ]
    layout = {
        "showlegend": True,
        "xaxis": {"tickvals": list(range(len(states))), "ticktext": states, "zeroline": False},
        "yaxis": {"title": {"text": "Performance (below zero is worse)"}, "ticksuffix": " %"},
    }
    return {"data": traces, "layout": layout}
