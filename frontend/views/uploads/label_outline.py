"""The study that the preview's labels would make, beside what it already holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from benchsite.base.names import key_of
from results.models import Study
from results.models.labels import DEFAULT_LOAD
from results.studies.baseline import baseline_of, measured_states
from results.uploads.preview.new_states import order_of
from results.uploads.preview.offering import Suggestion
from results.uploads.preview.outline import Line, outline_of

_MOST_LINES, _MOST_STATES = 12, 8


def outline_for(study: Study, rows: Sequence[Suggestion]) -> dict[str, Any]:
    outline = outline_of((asdict(row.labels), row.file) for row in rows)
    earlier = _runs_in(study)
    old = [state.name for state in measured_states().filter(study=study)]
    states = old + order_of(study, ((row.upload, row.labels.state) for row in rows)).states
    new = {line: {key_of(s): c for s, c in cells.items()} for line, cells in outline.cells.items()}
    touched = {state for cells in new.values() for state in cells}
    first = key_of(str(baseline_of(study).state)) if old else key_of(next(iter(states), ""))
    wanted = sorted(states, key=lambda s: (key_of(s) != first, key_of(s) not in touched))
    shown = [state for state in states if state in wanted[:_MOST_STATES]]
    meets_earlier = any(
        earlier[_place(line), key_of(state)] and cells.keys() - {key_of(state)}
        for line, cells in new.items()
        for state in old
    )
    return {
        "states": [(state, len(states) > 1 and key_of(state) == first) for state in shown],
        "state_count": len(touched),
        "systems": outline.systems,
        "lines": [
            (line, [(cells.get(key_of(s)), earlier[_place(line), key_of(s)]) for s in shown])
            for line, cells in list(new.items())[:_MOST_LINES]
        ],
        "more_lines": max(len(new) - _MOST_LINES, 0),
        "more_states": len(states) - len(shown),
        "compares": outline.compares or meets_earlier or any(row.file.carries for row in rows),
        "unplaced": outline.unplaced,
    }


def _place(line: Line) -> tuple[str, ...]:
    host, guest, load, _ = line
    return key_of(host), key_of(guest), key_of(load or DEFAULT_LOAD)


def _runs_in(study: Study) -> Counter[tuple[tuple[str, ...], str]]:
    counted = study.runs.filter(excluded=False, duplicate_of=None).order_by()
    fields = ("host__key", "guest__key", "condition__load__key", "condition__state__key")
    rows = counted.values_list(*fields).annotate(Count("pk"))
    return Counter({((host, guest or "", load), state): n for host, guest, load, state, n in rows})
