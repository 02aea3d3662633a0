"""A job's settings, from the options that a JSON report lists."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from results.parsers import pacing
from results.parsers.texts import listed, whole_number
from results.parsers.tools.fio.settings import (
    DIRECTIONS,
    Settings,
    SizeRange,
    access,
    for_direction,
    size_range,
)
from results.parsers.units import multiple

_SIZE = re.compile(r"(\d{1,12})(?:([kmg])(i)?)?b?", re.I)
_DURATION = re.compile(r"(\d{1,12}) ?(?:([um]?s)(?:ec)?)?", re.I)
_MICROSECONDS = {"us": 1, "ms": 10**3, "s": 10**6}
_PACING = ("sync", "fsync", "fdatasync", "rate", "rate_iops", "thinktime")
_LIMITS: dict[str, Callable[[int], str]] = {
    "rate": pacing.bandwidth_limit,
    "rate_iops": pacing.iops_limit,
}
_OFF = ("", "0", "none")


def from_options(options: Mapping[str, str]) -> Settings:
    """Read a job's options, given in the order in which they took effect."""
    directions, pattern = access(options.get("rw", ""))
    mix = _last(options, "rwmixread", "rwmixwrite")
    direct = _last(options, "buffered", "direct")
    random_share = options.get("percentage_random", "100")
    if pattern == "random" and random_share != "100":
        pattern = "sequential" if random_share == "0" else "mixed"
    return Settings(
        directions=directions,
        pattern=pattern,
        sizes=size_range(_option_sizes(options), directions),
        write_pct=_write_share(*mix) if mix and directions == ("read", "write") else None,
        depth=whole_number(options.get("iodepth")),
        engine=options.get("ioengine") or None,
        cached=_cached(*direct) if direct else None,
        path=options.get("filename") or options.get("directory") or None,
        syncing="" if directions == ("read",) else listed(_syncing(options)),
        throttling=listed(_throttling(options, directions or DIRECTIONS)),
        pacing=" ".join(f"{n}={options[n]}" for n in _PACING if options.get(n, "") not in _OFF),
    )


def _last(options: Mapping[str, str], *names: str) -> tuple[str, str] | None:
    return next((item for item in reversed(list(options.items())) if item[0] in names), None)


def _write_share(option: str, value: str) -> int | None:
    share = whole_number(value.removesuffix("%"))
    if share is None or share > 100:
        return None
    return share if option == "rwmixwrite" else 100 - share


def _cached(option: str, value: str) -> bool | None:
    return (value == "1") == (option == "buffered") if value in ("0", "1") else None


def _option_sizes(options: Mapping[str, str]) -> list[SizeRange | None]:
    text = options.get("bssplit") or options.get("bsrange") or options.get("bs", "")
    spans: list[SizeRange | None] = []
    for part in text.split(",") if text else ():
        pieces = re.split("[-:]", part or "4096")
        sizes = [_option_size(piece.partition("/")[0], options) for piece in pieces]
        spans.append((min(sizes), max(sizes)) if all(sizes) else None)
    return spans


def _option_size(text: str, options: Mapping[str, str]) -> int:
    if re.fullmatch("0x[0-9a-f]{1,10}", text.strip(), re.I):
        return int(text, 16)
    match = _SIZE.fullmatch(text.strip())
    if not match:
        return 0
    # Unless kb_base is 1000, fio reads "k" as 1024 and "KiB" as 1000.
    base = 1024 if bool(match[3]) == (options.get("kb_base") == "1000") else 1000
    return int(match[1]) * multiple(match[2] or "", base)


def _syncing(options: Mapping[str, str]) -> Iterator[str]:
    if (flag := options.get("sync", "")) not in _OFF:
        yield pacing.SYNCHRONOUS_WRITES + ("" if flag in ("1", "sync") else f" with {flag}")
    for call in ("fsync", "fdatasync"):
        if (text := options.get(call, "")) not in _OFF:
            writes = _option_size(text, options)
            yield f"{call} {pacing.every(writes, 'write')}" if writes else f"{call}={text}"
    if options.get("end_fsync", "") not in _OFF:
        yield "fsync at the end"


def _throttling(options: Mapping[str, str], directions: Sequence[str]) -> Iterator[str]:
    for name in _LIMITS:
        limits = {direction: _limit(name, direction, options) for direction in directions}
        if len(set(limits.values())) == 1:
            yield limits[directions[0]]
        else:
            yield from (f"{direction}s {limit}" for direction, limit in limits.items() if limit)
    if (text := options.get("thinktime", "")) not in _OFF:
        blocks = whole_number(options.get("thinktime_blocks")) or 1
        if time := _DURATION.fullmatch(text):
            yield pacing.pause(int(time[1]) * _MICROSECONDS[(time[2] or "us").lower()], blocks)
        else:
            yield f"thinktime={text}"


def _limit(name: str, direction: str, options: Mapping[str, str]) -> str:
    text = for_direction(options.get(name, "").split(","), direction).strip()
    return "" if text in _OFF else _LIMITS[name](_option_size(text, options)) or f"{name}={text}"
