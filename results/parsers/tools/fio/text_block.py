"""The lines under one job's header in fio's normal output."""

import re

from results.parsers.printed import Printed, added, printed
from results.parsers.storage_metrics import PERCENTILES
from results.parsers.tools.fio.jobs import Job, Section
from results.parsers.tools.fio.settings import DIRECTIONS, SizeRange
from results.parsers.units import multiple

_N = r"(\d{1,20}(?:\.\d{1,9})?)"
_RATE = rf"{_N} *([kKMGTP]?i?(?:B|bit)?)(?:/s)?"
_NAME = r"(read|write|trim|mixed) *: "
_NEW = re.compile(rf"{_NAME}IOPS={_N}([kKM]?), BW={_RATE} \({_RATE}\)\([^/]*/(\d{{1,12}})msec\)")
_OLD = re.compile(rf"{_NAME}io=[^,]*, bw= *{_RATE} *, iops= *{_N}([kKM]?) *, runt= *{_N}msec")
_LATENCY = re.compile(
    rf"(lat|sync) \(([num])sec\): min=[^,]*, max= *{_N}([kKMG]?) *, avg= *{_N} *,"
)
_TABLE = re.compile(r"(\w+)(?: ([^(]+?))? percentiles \(([num])sec\)")
_RANK = re.compile(rf"{_N}th=\[ *{_N}\]")
_CPU = re.compile(rf"cpu *: usr={_N}%, sys={_N}%")
_ISSUED = re.compile(rf"issued[ a-z/]*: total=(?:r=)?{_N}[,/](?:w=)?{_N}[,/](?:d=)?{_N}[, ]")
# fio counts fsync calls after the trims, but fdatasync calls as short reads.
_SYNC_CALLS = re.compile(rf"issued rwts: total=(?:\d+,){{3}}{_N} short={_N},")
_SECONDS = {"n": 1e-9, "u": 1e-6, "m": 1e-3}


def read_block(lines: list[str], job: Job) -> None:
    """Fill in the job's figures. Every pattern ends past its numbers, so a cut one is not read."""
    section = Section()
    table_scale = None
    for line in lines:
        if line.startswith("|"):
            for rank, value in _RANK.findall(line):
                if table_scale and float(rank) in PERCENTILES:
                    section.values[PERCENTILES[float(rank)]] = printed(value, table_scale)
            continue
        table_scale = table_scale if not line else None
        if rates := _rates(line):
            section = job.sections[rates[0]] = rates[1]
        elif re.match(_NAME, line):
            section = Section()  # A damaged line: what follows it belongs to no known direction.
            job.whole = False
        elif latency := _LATENCY.match(line):
            if latency[1] == "sync":
                section = job.sections["sync"] = Section()
            section.values["latency_max"] = _duration(latency[3], latency[4], latency[2])
            section.values["latency_mean"] = _duration(latency[5], "", latency[2])
        elif table := _TABLE.match(line):
            table_scale = _open_table(table, section)
        elif cpu := _CPU.match(line):
            job.cpu = added(map(printed, cpu.groups()))
        elif issued := _ISSUED.match(line):
            _apply_counts(job, [float(count) for count in issued.groups()])
            if "sync" in job.sections and (calls := _SYNC_CALLS.match(line)):
                job.sections["sync"].count = sum(map(float, calls.groups()))
    job.whole &= job.cpu is not None or job.settings.directions == tuple(job.sections)


def scaled(number: str, unit: str, base: int) -> Printed:
    """Apply the multiple that a unit such as "k", "MiB" or "Kbit" starts with."""
    return printed(number, multiple(unit[:1], base) / (8 if unit.endswith("bit") else 1))


def _rates(line: str) -> tuple[str, Section] | None:
    if new := _NEW.match(line):
        name, iops, prefix, first, first_unit, second, second_unit, runtime = new.groups()
        bandwidth = scaled(first, first_unit, 1024 if "i" in first_unit[:2] else 1000)
        other = scaled(second, second_unit, 1024 if "i" in second_unit[:2] else 1000)
        if other.value > bandwidth.value * 1.01:  # 2.20 to 3.25 print 11.99 as 11.0.
            bandwidth = other
    elif old := _OLD.match(line):
        name, first, first_unit, iops, prefix, runtime = old.groups()
        bandwidth = scaled(first, first_unit, 1024)
    else:
        return None
    rate = scaled(iops, prefix, 1000)
    seconds = float(runtime) / 1000
    return name, Section({"iops": rate, "bandwidth": bandwidth}, seconds, rate.value * seconds)


def _duration(number: str, prefix: str, unit: str) -> Printed:
    return printed(number, multiple(prefix, 1000) * _SECONDS[unit])


def _open_table(table: re.Match[str], section: Section) -> float | None:
    """The table's unit, if it is one to read. fio prints lat after clat, so lat wins."""
    kind, priority, unit = table.groups()
    if priority or kind not in ("lat", "clat", "sync"):
        return None
    section.percentiles_of = "" if kind == "sync" else kind
    return _SECONDS[unit]


def _apply_counts(job: Job, counts: list[float]) -> None:
    """Count over runtime is fio's own formula for IOPS, without the rounding of "12.3k"."""
    issued = dict(zip(DIRECTIONS, counts, strict=True)) | {"mixed": sum(counts)}
    for name, count in issued.items():
        section = job.sections.get(name)
        if not section or not section.seconds:
            continue
        shown = section.values["iops"]
        exact = count / section.seconds
        lost_carry = shown.resolution * 10 if shown.value % (shown.resolution * 10) == 0 else 0
        if abs(exact - shown.value) <= max(shown.resolution, lost_carry):
            section.values["iops"] = Printed(exact, min(shown.resolution, 1 / section.seconds))
            section.count = count
            _refine_bandwidth(section, job.settings.sizes)


def _refine_bandwidth(section: Section, sizes: SizeRange | None) -> None:
    """With few significant_figures, fio prints 0.55 GiB/s as 1GiB/s."""
    shown, iops = section.values["bandwidth"], section.values["iops"]
    if sizes and sizes[0] == sizes[1] and shown.resolution > shown.value / 10:
        exact = Printed(iops.value * sizes[0], iops.resolution * sizes[0])
        if abs(exact.value - shown.value) <= shown.resolution:
            section.values["bandwidth"] = exact
