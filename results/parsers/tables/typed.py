"""Typed labels and values, gathered into runs."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, get_args

from results.parsers import catalogue, units
from results.parsers.model import Category, Kind, Labels, Measurement, MetricSpec, Run, Workload
from results.parsers.notices import Notice
from results.parsers.printed import printed
from results.parsers.tables.fields import PLACE, SUBJECT, Texts
from results.parsers.tables.numbers import Numbers, Value
from results.parsers.tables.parts import check_repeated, in_part
from results.parsers.tables.table import Row, Table, fold, quoted, tidy
from results.parsers.tables.workloads import typed_workload

_BETTER = {
    "higher": "higher|high|more|up|max|bigger|larger|hib|↑",
    "lower": "lower|low|less|fewer|down|min|smaller|lib|↓",
    "neutral": "neutral|neither|none",
}
CHOICES: dict[str, dict[str, str]] = {
    "better": {word: better for better, words in _BETTER.items() for word in words.split("|")},
    "category": {name: name for name in get_args(Category)}
    | {"disk": "storage", "ram": "memory", "utilisation": "utilization"},
    "kind": {name: name for name in get_args(Kind)} | {"app": "application"},
}
_LONGEST_LABEL = 200
_REMEMBERED = 4096  # A fleet's files name the same metrics again and again.
_STEPS = [1 / 10**decimals for decimals in range(31)]

_Identity = tuple[str, str, str]


class Subject(NamedTuple):
    """What a value is a value of."""

    metric: MetricSpec
    scale: float
    target: str
    workload: Workload | None
    cell: str  # The same for every spelling of one metric, target and workload.


class _Meaning(NamedTuple):
    """What one row's labels say, whatever the other rows do."""

    subject: Subject
    notice: Notice | None
    stated: dict[str, Any]
    identity: _Identity


@dataclass(slots=True)
class _Place:
    labels: Labels
    counts: dict[str, int] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)  # Where each cell was first met.
    runs: dict[tuple[str, int], list[Measurement]] = field(
        default_factory=lambda: defaultdict(list)
    )


def choice(name: str, text: str) -> str:
    """Raises ValueError with a message for the user."""
    found = CHOICES[name].get(fold(text).removesuffix(" better").removesuffix(" is"))
    if not found:
        allowed = ", ".join(dict.fromkeys(CHOICES[name].values()))
        raise ValueError(f"{quoted(text)} is not a choice for '{name}'. Use one of: {allowed}.")
    return found


def run_key(labels: Labels, tool: str, number: int) -> str:
    names = [name and name.casefold() for name in attrgetter(*PLACE)(labels)]
    return f"{hashlib.sha256(ascii((names, tool)).encode()).hexdigest()[:16]}-{number}"


class TypedValues:
    """The k-th value with the same labels and metric belongs to run k."""

    def __init__(self) -> None:
        self.notices: dict[Notice, None] = {}
        self._spellings: dict[str, str] = {}
        self._places: dict[Labels, _Place] = {}
        self._typed_places: dict[Texts, _Place] = {}
        self._subjects: dict[tuple[Texts, str], Subject] = {}
        self._metrics: dict[_Identity, tuple[MetricSpec, dict[str, Any]]] = {}
        self._restated = False
        self._count = 0
        self._last: tuple[int, list[Measurement]] = (-1, [])

    def add(
        self, table: Table, numbers: Numbers, row: Row, column: int, place: Texts, about: Texts
    ) -> None:
        if part := table.part:
            place, about = in_part(table, place, about)
        plain = numbers.plain(row, column)
        value = None if plain else numbers.value(row, column)
        suffix = value.suffix if value else ""
        try:
            subject = self.subject(about, suffix)
            where = self._typed_places.get(place) or self._place(place)
        except ValueError as error:
            raise table.error(row, None, str(error)) from None
        self._count += 1
        table.document.limits.check_values(self._count)
        metric, scale, target, workload, cell = subject
        number = where.counts[cell] = where.counts.get(cell, 0) + 1
        if part and (first := where.parts.setdefault(cell, part if number == 1 else "")) != part:
            check_repeated(table, first, place + about)
        if plain and scale == 1:
            step = _STEPS[len(plain[1] or "")]
            measurement = Measurement(metric, float(plain[0]), step, target, workload)
        else:
            measurement = _measurement(subject, value or Value(row.cells[column]))
        run = where.runs[metric.tool, number]
        run.append(measurement)
        self._last = column, run

    def runs(self) -> tuple[Run, ...]:
        return tuple(
            Run(run_key(place.labels, tool, k), self._final(run), labels=place.labels, tool=tool)
            for place in self._places.values()
            for (tool, k), run in place.runs.items()
        )

    def last_value(self, column: int) -> Measurement | None:
        """The one that was added last, if it came from this column."""
        return self._final(self._last[1])[-1] if self._last[0] == column else None

    def labels(self, place: Texts) -> Labels:
        return (self._typed_places.get(place) or self._place(place)).labels

    def subject(self, about: Texts, suffix: str = "") -> Subject:
        """Raises ValueError with a message for the user."""
        if known := self._subjects.get((about, suffix)):
            return known
        subject, notice, stated, identity = _meaning(self._spelled(SUBJECT, about), suffix)
        if notice:
            self.notices[notice] = None
        if identity in self._metrics:
            subject = subject._replace(metric=self._as_stated(identity, stated))
        else:
            self._metrics[identity] = subject.metric, stated
        self._subjects[about, suffix] = subject
        return subject

    def _as_stated(self, identity: _Identity, here: dict[str, Any]) -> MetricSpec:
        """What one row says of a metric holds for all of its rows."""
        earlier, stated = self._metrics[identity]
        for name, chosen in here.items():
            if stated.get(name, chosen) != chosen:
                raise ValueError(
                    f"'{name}' is {chosen} here but {stated[name]} on an earlier row of "
                    f"{quoted(earlier.label)}. Make them agree, or rename one of the metrics."
                )
        if here.keys() <= stated.keys():
            return earlier
        metric, self._restated = replace(earlier, **here), True
        self._metrics[identity] = metric, stated | here
        return metric

    def _final(self, run: list[Measurement]) -> tuple[Measurement, ...]:
        if self._restated:
            return tuple(replace(m, metric=self._metrics[_identity(m.metric)][0]) for m in run)
        return tuple(run)

    def _place(self, typed: Texts) -> _Place:
        host, guest, state, load = self._spelled(PLACE, typed)
        the_host_itself = "" if host and typed[1] is not None else None
        labels = Labels(host or None, guest or the_host_itself, state or None, load or None)
        self._typed_places[typed] = self._places.setdefault(labels, _Place(labels))
        return self._typed_places[typed]

    def _spelled(self, names: tuple[str, ...], texts: Texts) -> tuple[str, ...]:
        """The first spelling of a label stands for all."""
        spelled, keys = _spellings(names, texts)
        return tuple(map(self._spellings.setdefault, keys, spelled))


@lru_cache(_REMEMBERED)
def _spellings(names: tuple[str, ...], texts: Texts) -> tuple[tuple[str, ...], tuple[str, ...]]:
    keys, spelled = zip(*map(_spelling, names, texts), strict=True)
    return spelled, keys


@lru_cache(_REMEMBERED)
def _spelling(name: str, text: str | None) -> tuple[str, str]:
    """What all spellings of this label share, and this one. In a unit, case has a meaning."""
    text = tidy(text or "")
    if len(text) > _LONGEST_LABEL:
        raise ValueError(f"the {name} is over {_LONGEST_LABEL} characters long. Shorten it.")
    return f":{text}" if name == "unit" and units.known_unit(text) else f"{name}:{fold(text)}", text


@lru_cache(_REMEMBERED)
def _meaning(about: tuple[str, ...], suffix: str) -> _Meaning:
    texts = dict(zip(SUBJECT, about, strict=True))
    if not texts["metric"]:
        raise ValueError("the metric is blank. Name what was measured.")
    unit = _unit(texts["unit"], suffix)
    metric, scale, notice = catalogue.resolve(texts["tool"], texts["metric"], unit)
    stated: dict[str, Any] = {name: choice(name, texts[name]) for name in CHOICES if texts[name]}
    metric, workload = replace(metric, **stated), typed_workload(texts["workload"])
    identity, target = _identity(metric), texts["target"]
    subject = Subject(metric, scale, target, workload, repr((identity, target, workload)))
    return _Meaning(subject, notice, stated, identity)


def _identity(metric: MetricSpec) -> _Identity:
    return metric.tool, metric.key, metric.unit


def _unit(typed: str, suffix: str) -> str:
    """A unit after the number must be one, and must not contradict the row's."""
    if typed.isdigit() and typed != "1":
        raise ValueError(f"{quoted(typed)} is not a unit. Put quotes around a number with commas.")
    if suffix == "s" and ":" in typed:  # A duration, under a unit such as h:mm.
        return suffix
    if not suffix or fold(suffix) == fold(typed):
        return typed
    if not units.known_unit(suffix):
        raise ValueError(
            f"{quoted(suffix)} after the number is not a known unit. "
            "Give the number alone, and its unit in the 'unit' column."
        )
    if typed and units.factor(suffix, typed) is None:
        raise ValueError(f"the value is in {suffix} but the unit is {typed}. Make them agree.")
    return suffix


def _measurement(subject: Subject, value: Value) -> Measurement:
    metric, scale, target, workload, _ = subject
    plain, status, lower_bound, _suffix = value
    if not plain:
        return Measurement(metric, None, 0.0, target, workload, False, status)
    number, step = printed(plain, scale)
    return Measurement(metric, number, step, target, workload, lower_bound)
