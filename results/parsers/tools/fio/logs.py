"""The logs of write_bw_log, write_iops_log and write_lat_log."""

import re
from array import array
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from results.parsers.document import Document
from results.parsers.errors import NeedsInput, ParseError, Question
from results.parsers.model import Measurement, ParsedFile, Run, Series, Workload
from results.parsers.notices import Doubt, Notices
from results.parsers.repetitions import without_run_number
from results.parsers.terminal import unlogged, unlogger
from results.parsers.texts import stated
from results.parsers.tools.fio.jobs import CATALOGUE
from results.parsers.tools.fio.log_rows import Points, Rows
from results.parsers.tools.fio.settings import DIRECTIONS

_TAIL = r"([012]), (\d{1,15})((?:, (?:0x)?[0-9a-f]++)*+)"
_ROW = re.compile(rf"(\d{{1,15}}), (\d{{1,18}}), {_TAIL}")
# With log_window_value=both, a window's maximum follows its mean.
_ROW_WITH_MAXIMUM = re.compile(rf"(\d{{1,15}}), (\d{{1,18}}), \d{{1,18}}, {_TAIL}")
_OLD_END = re.compile(r"(?:, \d{6,})?")
_NAME = re.compile(r"_(bw|iops|lat|clat|slat|clat_hist)(?:\.(\d+))?\.log\b", re.I)
_STAMP = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_.T ]?\d\d[-_.:]?\d\d(?:[-_.:]?\d\d)?)?")
_KINDS = {"bw": ("bandwidth", 1024), "iops": ("iops", 1), "lat": ("latency_mean", 1e-9)}
_KIND = Question(
    "fio_log_kind",
    "Only its name says what a fio log holds, and this one was renamed. Which log is it?",
    (("bw", "Bandwidth (_bw.log)"), ("iops", "IOPS (_iops.log)"), ("lat", "Latency (_lat.log)")),
)
_UNIT = Question(
    "fio_log_unit",
    "This latency log does not state its unit, which fio changed in 2.99. Which fio wrote it?",
    (("ns", "2.99 or later (nanoseconds)"), ("us", "Before 2.99 (microseconds)")),
)
_HISTOGRAM_ROW = re.compile(r"\d+, [012](?:, \d++){100,}+")
_EPOCH_MILLISECONDS = 10**12


def detect(document: Document) -> bool:
    lines = [line.strip() for line in unlogged(document.head[:20_000]).split("\n", 30)[:30]]
    named = bool(_NAME.search(document.name))
    for line in lines:
        if _ROW.fullmatch(line) or _HISTOGRAM_ROW.match(line):
            rows = sum(bool(_ROW.fullmatch(one) or _HISTOGRAM_ROW.match(one)) for one in lines)
            return rows >= 3 or named
        if line.count(",") >= 3:  # A table's header
            return named and bool(_ROW_WITH_MAXIMUM.fullmatch(line))
    return False


def parse(document: Document) -> ParsedFile:
    name = _NAME.search(document.name)
    kind = name[1].lower() if name else _KIND.answer_in(document.answers)
    if kind not in _KINDS:
        raise ParseError(
            f"A fio _{kind} log holds only part of each I/O's latency. Upload the _lat log instead."
        )
    notices = Notices()
    layout = _layout(document)
    columns, four_columns = _columns(document, layout, notices)
    if not columns:
        raise ParseError("This fio log holds no complete row. Check that the run finished.")
    first = min(table[:, 0].min() for table in columns.values())
    origin = first if _EPOCH_MILLISECONDS < first < 10 * _EPOCH_MILLISECONDS else 0
    start = datetime(1970, 1, 1) + timedelta(milliseconds=origin) if origin else None
    by_direction = _directions(columns, origin, kind, notices)

    measure, scale = _KINDS[kind]
    if kind == "lat" and four_columns:
        scale = _latency_unit(max(by_direction.values(), key=len), document.answers, notices)
    worker = name[2] if name else None
    job = _job(document.name, name) if name else ""
    workload = _workload(job, by_direction)
    series, exact = [], []
    for direction, rows in by_direction.items():
        metric = CATALOGUE[f"{direction}_{measure}"]
        seconds, values = rows.timeline()
        offset = 0 if start else None
        series.append(Series(metric, seconds, values * scale, start, offset, workload=workload))
        if (rate := rows.overall_rate()) and abs(rate / values.mean() - 1) > 0.005:
            exact.append(Measurement(metric, rate * scale, workload=workload))
    windowed = kind == "lat" and not any(rows.per_operation for rows in by_direction.values())
    facts = {
        "log_worker": worker,
        "log_rows": str(sum(map(len, by_direction.values()))),
        # Nothing says whether a window's one value is its mean or its maximum.
        "log_window": "unstated" if windowed and layout is _ROW else None,
    }
    return ParsedFile("fio", (Run("1", exact, tuple(series), stated(facts)),), tuple(notices))


def _layout(document: Document) -> re.Pattern[str]:
    lines = [line.strip() for line in unlogged(document.head[:20_000]).split("\n")[:-1]]
    plain_rows, with_maximum = (
        sum(bool(layout.fullmatch(line)) for line in lines) for layout in (_ROW, _ROW_WITH_MAXIMUM)
    )
    return _ROW_WITH_MAXIMUM if with_maximum > plain_rows else _ROW


def _columns(
    document: Document, layout: re.Pattern[str], notices: Notices
) -> tuple[dict[str, Points], bool]:
    """Each direction's milliseconds, values and block sizes, and whether that is all a row has."""
    found: dict[int, array[float]] = defaultdict(lambda: array("d"))
    damaged = 0
    four_columns = False
    strip = unlogger(document.head)
    for line in document.lines():
        text = strip(line).strip()
        if row := layout.fullmatch(text):
            rows, is_whole = found[int(row[3])], bool(row[5]) or line.endswith("\n")
            size = float(row[4]) if is_whole or not rows else rows[-1]
            rows.extend((float(row[1]), float(row[2]), size))
            # A priority came with 3.18. Before that, only an offset could follow.
            four_columns |= line.endswith("\n") and bool(_OLD_END.fullmatch(row[5]))
            if not line.endswith("\n"):
                notices.add(
                    "cut_short", "The last row has no line end, so the log may be cut short."
                )
        elif text[:1].isdigit():
            damaged += 1
    if damaged:
        notices.add("cut_short", f"Rows that are cut short or damaged are left out ({damaged}).")
    tables = {DIRECTIONS[key]: np.array(found[key]).reshape(-1, 3) for key in sorted(found)}
    return tables, four_columns


def _directions(
    columns: Mapping[str, Points], origin: float, kind: str, notices: Notices
) -> dict[str, Rows]:
    found = {side: Rows(table, origin, kind) for side, table in columns.items()}
    per_operation = max(found.values(), key=len).look_like_single_operations()
    for rows in found.values():
        rows.per_operation = per_operation
    # With clock times, a job that reads may follow one that writes. Otherwise both start at 0.
    if not origin and "read" in found and len(found.get("write", ())) > 1:
        reads, end_of_writing = found["read"].seconds, found["write"].seconds.max()
        if reads.min() >= end_of_writing < reads.max():
            notices.add("remark", "The reads only verify the writes before them, and are left out.")
            del found["read"]
    return found


def _latency_unit(rows: Rows, answers: Mapping[str, Any], notices: Notices) -> float:
    """Four columns were written both before and after the change from microseconds."""
    if (answer := answers.get(_UNIT.code)) in ("ns", "us"):
        return 1e-9 if answer == "ns" else 1e-6
    typical = np.median(rows.values)
    if typical < 250:  # No system call is that quick in nanoseconds.
        return 1e-6
    if rows.too_slow_for_microseconds():
        return 1e-9
    if typical < 20_000:
        raise NeedsInput(_UNIT)
    notices.add(
        "assumed",
        f"Latencies were read as nanoseconds, which makes them about {typical / 1000:,.0f} µs. "
        "If fio was older than 2.99 they are microseconds, and 1000 times as long.",
        doubt=Doubt(),
    )
    return 1e-9


def name_meaning(filename: str) -> str:
    """Blank for any other file. Two workers' logs can hold the same bytes, and both count."""
    name = _NAME.search(filename)
    return f"{_job(filename, name)}{name[0]}".lower() if name else ""


def _job(filename: str, name: re.Match[str]) -> str:
    """Repetitions differ in a number or a time. A client's log ends in its host's name."""
    prefix = _STAMP.sub("", re.split(r"[/\\]", filename[: name.start()])[-1])
    client = re.sub(r"\.(?:txt|csv)$", "", filename[name.end() :])
    return without_run_number(prefix).strip(".") + client * client.startswith(".")


def _workload(job: str, by_direction: Mapping[str, Rows]) -> Workload:
    sizes = {rows.block_size for rows in by_direction.values()}
    return Workload(sizes.pop() if len(sizes) == 1 else None, name="log").having(job=job or None)
