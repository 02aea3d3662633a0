"""The 'Input parameters' block of a text report."""

import re
from collections.abc import Callable, Mapping
from typing import cast

from results.parsers.model import Pattern, Workload
from results.parsers.tools.diskspd.options import (
    Options,
    described,
    distribution,
    rounded,
    size_in,
    tested_size,
    throttle,
)
from results.parsers.tools.diskspd.timespans import Target

_PATH = re.compile(r"^path: '(.*)'$", re.M)
_BLOCK = re.compile(r"^block size: (\d{1,12}(?:\.0+)?(?:[KMG]iB|B)?)$", re.M)  # Not if rounded.
_MIX = re.compile(
    r"^performing mix test \((read/write|write/read) ratio: (\d{1,3})/(\d{1,3})\)", re.M
)
_DEPTH = re.compile(r"^number of outstanding I/O operations[a-z ]*: (\d{1,9})", re.M)
_PATTERN = re.compile(r"^using (?:interlocked )?(random|sequential|mixed)\b(?!_)", re.M)
_UNCACHED = re.compile(r"software (?:and hardware (?:write )?)?cache disabled|using O_DIRECT")
_THROTTLE_SWITCH = re.compile(r" [-/]g(\d{1,12})(i)?(?!\S)")
_RANGE = re.compile(r"^(\d{1,3})% of IO => \[ *([\w.]+)(%)? +- +([\w.]+)", re.M)
_N = r"(\d{1,9})"

# Lines that cannot affect a result, that state a default, or that are read elsewhere.
_SILENT = re.compile(
    r"(?:timespan|job|cool down time|random seed|total threads|threads per file|block size|"
    r"block device|device scheduler|IO Distribution|write buffer source(?=: random fill)):.*"
    r"|measuring latency|(?:gathering|calculating) IOP.*|using verbose.*"
    r"|thread pool with.*|number of outstanding.*|performing (?:read|write|mix) test.*"
    r"|using (?:software (?:and hardware )?(?:write )?cache|O_DIRECT|I/O Completion Ports)"
    r"|software cache disabled|using hardware write cache.*|be compared to other results.*"
    r"|affinity assignment: cpu order, fill groups, P-cores first|buffer separation: thread opt.*"
)
_LINES: dict[str, Callable[..., Options]] = {
    rf"duration: {_N}s": lambda seconds: {"duration": int(seconds)},
    rf"warm up time: {_N}s": lambda seconds: {"warm_up": int(seconds)},
    rf"think time: {_N}ms": lambda pause: {"think_time": int(pause) / 1000},
    rf"burst size: {_N}": lambda count: {"think_every": int(count)},
    rf"throughput rate-limited to {_N} (?:(IOPS)|B/ms)": lambda amount, iops: throttle(
        int(amount), in_iops=bool(iops)
    ),
    r".*writethrough on|software and hardware (?:write )?cache disabled": lambda: {
        "write_through": True
    },
    # With any one seed, the Linux port's threads all draw the same offsets and data.
    "using random_device.*": lambda: {"seed_per_thread": True},
    "using O_SYNC": lambda: {"sync": "sync"},
    "local software cache disabled.*": lambda: {"remote_cache": True},
    r"memory mapped I/O enabled(?:, flush mode: Flush(.*))?": lambda flush: {
        "memory_mapped": True,
        "flush": flush and flush.replace(" with no drain", "NoDrain"),
    },
    r"using BypassIO \((?:allow (partial)|(full) bypass)\)": lambda partial, full: {
        "bypass_io": partial or full
    },
    r"zeroing (?:write|I/O) buffers": lambda: {"zero_fill": True},
    "generating random data for each write IO|filling I/O buffers with random data": lambda: {
        "write_source": "random"
    },
    "write buffer size: (.*)": lambda size: {"write_buffer": size_in(size)},
    "write buffer source: '(.*)'": lambda path: {"write_source": path},
    rf"using (interlocked )?[a-z/ ]+ I/O (?:\({_N}% random\) )?\([a-z/]+: (.*)\)": (
        lambda interlocked, share, size: {
            "interlocked": bool(interlocked),
            "random_pct": share and int(share),
            "alignment": size_in(size),
        }
    ),
    "using parallel async I/O": lambda: {"parallel_async": True},
    "size: (.*)": lambda size: {"file_size": size_in(size)},
    "max file size: (.*)": lambda size: {"most": size_in(size)},
    "base file offset: (.*)": lambda size: {"base_offset": size_in(size)},
    "thread stride size: (.*)": lambda size: {"thread_stride": size_in(size)},
    "using FILE_FLAG_SEQUENTIAL_SCAN hint": lambda: {"sequential_scan": True},
    "using FILE_FLAG_RANDOM_ACCESS hint": lambda: {"random_access": True},
    "using FILE_ATTRIBUTE_TEMPORARY hint": lambda: {"temporary_file": True},
    "using completion routines.*": lambda: {"completion_routines": True},
    "IO priority: (.*)": lambda priority: {"io_priority": priority},
    rf"relative IO weight in thread pool: {_N}": lambda weight: {"weight": int(weight)},
    "affinity disabled": lambda: {"disable_affinity": True},
    r"(?:advanced )?affinity (?:round robin )?\([a-z/]+\): (.*)": lambda cpus: {"affinity": cpus},
    rf"using IoRing \(batch size: {_N}\)": lambda size: {"io_ring_batch_size": int(size)},
    "using IoRing registered buffers": lambda: {"use_reg_buffer": True},
}


def targets(block: str, command: str, sizes: Mapping[str, int]) -> list[Target]:
    """The targets of one timespan's parameters. `sizes` are those that the results show."""
    head, *pieces = _PATH.split(block)
    # Only the command line shows large pages and, in older versions, the throttle.
    shared: Options = {"use_large_pages": bool(re.search(r" [-/]l(?!\S)", command))}
    if switch := _THROTTLE_SWITCH.search(command):
        shared |= throttle(int(switch[1]), in_iops=bool(switch[2]))
    shared |= _options(head)
    found = []
    for path, text in zip(pieces[::2], pieces[1::2], strict=True):
        options = shared | _options(text)
        size = int(options.get("file_size") or sizes.get(path, 0))
        options["file_size"] = tested_size(path, size, int(options.pop("most", 0) or 0))
        options["random_distribution"] = _distribution(text)
        listed = "number of outstanding" in block
        settings = described(_settings(text, "diskspd" * listed), options)
        found.append(Target(path, settings, own_threads="threads per file:" in text))
    return found


def _settings(text: str, options_of: str) -> Workload:
    size, pattern, depth = (each.search(text) for each in (_BLOCK, _PATTERN, _DEPTH))
    return Workload(
        block_size=size_in(size[1]) if size else None,
        pattern=cast(Pattern, pattern[1]) if pattern else None,
        write_pct=_write_share(text),
        queue_depth=int(depth[1]) or None if depth else None,
        cached=not _UNCACHED.search(text) if "think time" in text or "size: " in text else None,
        options_of=options_of,
    )


def _options(text: str) -> Options:
    """A line that is not known is kept as it is. DiskSpd's own begin with a small letter."""
    options: Options = {}
    for line in text.split("\n"):
        for pattern, meaning in _LINES.items():
            if match := re.fullmatch(pattern, line):
                options |= meaning(*match.groups())
                break
        else:
            if re.match(r"[a-z]+ [\w/]", line) and not _SILENT.fullmatch(line):
                name, _, value = line.partition(": ")
                options[name] = value or True
    return options


def _distribution(text: str) -> str:
    ranges = [
        (int(share), size_in(end) - size_in(start), percent)
        for share, start, percent, end in _RANGE.findall(text)
    ]
    return distribution(
        [(share, f"{span}%" if percent else str(rounded(span))) for share, span, percent in ranges]
    )


def _write_share(text: str) -> int | None:
    if mix := _MIX.search(text):
        return int(mix[3] if mix[1] == "read/write" else mix[2])
    if "performing read test" in text:
        return 0
    return 100 if "performing write test" in text else None
