"""A parsed file into runs, values, series and facts. Call it with the study locked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from itertools import chain
from typing import Any

from benchsite.base.names import key_of, storable
from results.analysis.facts import MITIGATION, WORDING
from results.datasets.value_rows import Row, store_values
from results.datasets.window_values import add_window_values
from results.labels.corrected_tables import TABLE_PARSERS
from results.labels.dates import found_on
from results.labels.duplicates import mark_duplicates, runs_under
from results.labels.edits import drop_unused
from results.labels.labelling import Labeller
from results.models import Label, Measurement, Run, Series, SystemFacts, Target, Upload
from results.models.measurements import PACKED
from results.parsers import model as parsed
from results.parsers.notices import Notice, Notices
from results.studies import baseline
from results.uploads.worker import changes
from results.uploads.worker.catalogue import KnownMetrics, metric_ids
from results.uploads.worker.copies import Neighbours, mark_copies
from results.uploads.worker.exclusions import excluded_runs, pass_on
from results.uploads.worker.last_value import check_last_value
from results.uploads.worker.placing import Place, place_runs
from results.uploads.worker.series_values import with_series_values
from results.uploads.worker.workloads import workload_id

# In a table that people wrote, a row's own target is as deliberate as the upload's.
_STATUSES = {"not_tested": Measurement.Status.NOT_TESTED, "failed": Measurement.Status.FAILED}
_DOUBTED = Measurement.Status.DOUBTED
_RUN_FIELDS = [
    "host",
    "guest",
    "condition",
    "tool",
    "generation",
    "source",
    "time",
    "time_has_zone",
    "began",
    "ended",
    "facts",
]


@dataclass(frozen=True, slots=True)
class Written:
    value_count: int
    notices: list[Notice]
    changes: dict[str, Any] | None


class Lookups:
    """What one transaction has found out about a study, for all the files that it adds."""

    def __init__(self, uploads: Sequence[Upload]) -> None:
        earliest = min(upload.named_at for upload in uploads)
        self._labeller = Labeller(uploads[0].study, as_of=earliest)
        self.metrics: KnownMetrics = {}
        self.neighbours = Neighbours()
        self.workload_id = cache(partial(workload_id, uploads[0].study))

    def labeller_for(self, upload: Upload) -> Labeller:
        """After a rename, one name may mean different things in two files."""
        if self._labeller.history.edits and self._labeller.as_of != upload.named_at:
            return Labeller(upload.study, as_of=upload.named_at)
        return self._labeller


def write_results(
    upload: Upload, file: parsed.ParsedFile, parser_id: str, lookups: Lookups | None = None
) -> Written:
    lookups = lookups or Lookups([upload])
    labeller = lookups.labeller_for(upload)
    placed = list(zip(file.runs, place_runs(upload, file.runs, labeller), strict=True))
    measured = [(run, place) for run, place in placed if run.measurements or run.series]
    before = changes.snapshot(upload) if upload.changes is not None else None
    if upload.parsed_at:  # While its earlier values still show which workloads it had.
        for workload in dict.fromkeys(m.workload for run in file.runs for m in run.measurements):
            if workload:
                lookups.workload_id(workload)
    is_table = parser_id in TABLE_PARSERS
    excluded = excluded_runs(upload) if upload.parsed_at and is_table else []
    earlier_labels = _clear_values(upload) if upload.parsed_at else []

    rows = _save_runs(upload, file.tool, measured, labeller)
    runs = [run for run, _ in measured]
    cells = _Cells(upload, runs, labeller, lookups, is_table)
    if last := file.unchecked:
        check_last_value(last, cells.metrics[id(last.metric)], cells.workloads[last.workload])
    if excluded:
        pass_on(excluded, rows, cells.values, may_move=parser_id == "mapped_table")
    store_values(upload, cells.measurements(rows))
    for series in cells.series(rows):
        series.save()
    if any(run.series for run in cells.runs):
        cells.notices += add_window_values(upload)
    SystemFacts.objects.bulk_create(_system_facts(upload, placed))

    _date_states(file, placed)
    baseline.follow(upload.study, {*earlier_labels}, {place.state for _, place in measured})
    logs = [series for run in runs for series in run.series]
    copies = mark_copies(upload, rows, cells.values, logs, earlier_labels, lookups.neighbours)
    drop_unused(earlier_labels)
    difference = None if before is None else changes.difference(before, changes.snapshot(upload))
    return Written(cells.value_count, cells.notices + copies, difference)


def remove_results(upload: Upload) -> None:
    if upload.parsed_at:
        labels = _clear_values(upload)
        # An excluded run stays, empty, so that it is still out once the file can be read again.
        upload.runs.filter(excluded=False).delete()
        mark_duplicates(runs_under(upload.study, labels))
        drop_unused(labels)


def _clear_values(upload: Upload) -> list[Label | None]:
    """Runs stay, and with them their ids and exclusions. Returns the labels that were in use."""
    values = Measurement.objects.filter(run__upload=upload)
    labels: list[Label | None] = [*Target.objects.filter(pk__in=values.values("target"))]
    for run in upload.runs.select_related("host", "guest", "condition__state", "condition__load"):
        labels += [run.host, run.guest, run.condition.state, run.condition.load]
    Measurement.objects.clear_upload(upload)
    Series.objects.filter(run__in=upload.runs.all()).delete()
    upload.system_facts.all().delete()
    return labels


def _save_runs(
    upload: Upload, tool: str, placed: list[tuple[parsed.Run, Place]], labeller: Labeller
) -> list[Run]:
    earlier = dict(upload.runs.values_list("key", "id")) if upload.parsed_at else {}
    rows = [
        Run(
            id=earlier.pop(storable(run.key), None),
            study=upload.study,
            upload=upload,
            key=storable(run.key),
            host=place.host,
            guest=place.guest,
            condition=labeller.condition(place.state, place.load),
            tool=storable(run.tool or tool),
            generation=storable(run.generation),
            source=storable(run.source),
            time=_aware(run.time),
            time_has_zone=bool(run.time and run.time.tzinfo),
            began=run.span[0] if run.span else None,
            ended=run.span[1] if run.span else None,
            facts=storable({**run.facts, **upload.facts}),
        )
        for run, place in placed
    ]
    if earlier:
        Run.objects.filter(pk__in=earlier.values()).delete()
    Run.objects.bulk_update([row for row in rows if row.pk], _RUN_FIELDS, batch_size=200)
    Run.objects.bulk_create([row for row in rows if not row.pk], batch_size=2000)
    return rows


def _date_states(file: parsed.ParsedFile, placed: list[tuple[parsed.Run, Place]]) -> None:
    if file.dates:
        states = {key_of(run.labels.state or ""): place.state for run, place in placed}
        for name, day in file.dates.items():
            if state := states.get(key_of(name)):
                state.refresh_from_db()
                found_on(state, day)


def _system_facts(upload: Upload, placed: list[tuple[parsed.Run, Place]]) -> Iterator[SystemFacts]:
    sent = {k: value for k, value in upload.facts.items() if k.startswith((MITIGATION, WORDING))}
    seen = set()
    for run, place in placed:
        own = {} if run.measurements or run.series else run.facts
        facts = storable({**sent, **own, **run.system_facts})
        identity = (place.host, place.guest, place.state, *facts.items())
        if facts and identity not in seen:
            seen.add(identity)
            where = {"host": place.host, "guest": place.guest, "state": place.state}
            yield SystemFacts(study=upload.study, upload=upload, facts=facts, **where)


def _aware(time: datetime | None) -> datetime | None:
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


class _Cells:
    """The values and series of a file's runs, with ids for their metrics, targets and workloads."""

    def __init__(
        self,
        upload: Upload,
        runs: list[parsed.Run],
        labeller: Labeller,
        lookups: Lookups,
        is_table: bool,
    ) -> None:
        self.runs = runs
        self.values = [with_series_values(run) for run in runs]
        self.notices = Notices()
        self.value_count = 0
        # By identity, because hashing a spec for each of a million values is slow.
        specs: dict[int, parsed.MetricSpec] = {}
        workloads: dict[parsed.Workload | None, None] = {}
        names: dict[str, None] = {}
        items: Iterator[parsed.Measurement | parsed.Series]
        items = chain(*self.values, *(run.series for run in runs))
        for item in items:
            specs[id(item.metric)] = item.metric
            workloads[item.workload] = names[item.target] = None
            self.value_count += isinstance(item, parsed.Measurement) and item.value is not None

        distinct = list(dict.fromkeys(specs.values()))
        found = metric_ids(upload, distinct, self.notices, lookups.metrics)
        ids = dict(zip(distinct, found, strict=True))
        self.metrics = {identity: ids[spec] for identity, spec in specs.items()}
        self.workloads = {
            workload: lookups.workload_id(workload) if workload else None for workload in workloads
        }
        may_win = not is_table or "target" in upload.corrected
        label_wins = upload.target_id and len(names) == 1 and may_win
        self.targets = {
            name: labeller.get(Target, name).pk if name and not label_wins else upload.target_id
            for name in names
        }

    def measurements(self, rows: list[Run]) -> Iterator[Row]:
        for row, values in zip(rows, self.values, strict=True):
            run_id = row.pk
            for m in values:
                yield (
                    run_id,
                    self.metrics[id(m.metric)],
                    self.targets[m.target],
                    self.workloads[m.workload],
                    m.value,
                    m.resolution,
                    int(_DOUBTED if m.doubted else _STATUSES.get(m.status, m.lower_bound)),
                )

    def series(self, rows: list[Run]) -> Iterator[Series]:
        for row, run in zip(rows, self.runs, strict=True):
            for series in run.series:
                yield Series(
                    run=row,
                    metric_id=self.metrics[id(series.metric)],
                    target_id=self.targets[series.target],
                    workload_id=self.workloads[series.workload],
                    start=_aware(series.start),
                    utc_offset_minutes=series.utc_offset_minutes,
                    points=len(series.values),
                    packed_seconds=series.seconds.astype(PACKED).tobytes(),
                    packed_values=series.values.astype(PACKED).tobytes(),
                    events=" ".join(series.events),
                )
