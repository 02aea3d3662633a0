"""Which test an output is of, and with which settings."""

import re

from results.parsers.model import Pattern, Workload
from results.parsers.printed import NUMBER, Printed, number_in, printed
from results.parsers.texts import listed
from results.parsers.tools.sysbench.outputs import COMMAND
from results.parsers.units import multiple

SIZE = rf"{NUMBER} ?([KMGT]?)i?[Bb]?"
# The memory test does not print its access mode. A command line or the file's name may tell.
_RANDOM = re.compile(r"(?<![a-z])(?:rnd|rand|random)(?:read|write|rd|wr)?(?![a-z])", re.I)
_SEQUENTIAL = re.compile(r"(?<![a-z])seq(?:uential)?(?:read|write|rd|wr)?(?![a-z])", re.I)
_OF_DATABASE = re.compile(r"db-(?:driver|ps-mode)|tables|table[-_]size|range[-_]size|rand-type")
_OF_OTHERS = re.compile(r"thread-(?:yields|locks)|mutex-\w+")


def size_in(output: str, pattern: str) -> Printed | None:
    """0.4 writes Kb, Mb and Gb, and means binary multiples of bytes."""
    match = re.search(pattern, output, re.M)
    return printed(match[1], multiple(match[2], 1024)) if match else None


def identify(output: str, file_name: str) -> tuple[str, Workload]:
    """The test is never named, so it is told by the options or figures that it prints."""
    threads = _threads(output)
    command = output.partition("\n")[0] if output.startswith(COMMAND) else ""
    options = dict(re.findall(r"--([\w-]+)[= ]([^\s-]\S*)", command))
    if re.search("Extra file open flags|File operations:|Requests/sec executed|IOPS=", output):
        return "fileio", _file_workload(output, threads)
    if re.search(r"memory (?:operations )?speed test|B transferred \(", output):
        size = size_in(output, rf"^(?:Memory )?block size: {SIZE}\n")
        operation = re.search(r"^(?:operation|Memory operations type): (\w+)\n", output, re.M)
        share = {"read": 0, "write": 100}.get(operation[1]) if operation else None
        block_size = round(size.value) if size else None
        name = listed(["memory", "local" if re.search("scope(?: type)?: local", output) else ""])
        mode = options.get("memory-access-mode", "seq") if command else file_name
        pattern: Pattern | None = "sequential" if _SEQUENTIAL.search(mode) else None
        pattern = "random" if _RANDOM.search(mode) and not pattern else pattern
        return "memory", Workload(block_size, pattern, share, threads=threads, name=name)
    if re.search("(?:SQL|OLTP test) statistics", output):
        stated = {name: value for name, value in options.items() if _OF_DATABASE.fullmatch(name)}
        return "database", Workload(threads=threads, name=_database_name(output), parameters=stated)
    if re.search("Primer? numbers limit|Doing CPU performance benchmark|CPU speed:", output):
        limit = re.search(r"(?:Primer? numbers limit|checked in CPU test): (\d+)\n", output)
        name = f"cpu, primes to {limit[1]}" if limit else "cpu"
        return "cpu", Workload(threads=threads, name=name)
    test = _other_test(output, threads, command or file_name)
    stated = {name: value for name, value in options.items() if _OF_OTHERS.fullmatch(name)}
    return test, Workload(threads=threads, name=f"{test} test", parameters=stated)


def _other_test(output: str, threads: int | None, hint: str) -> str:
    """From 1.0 neither test is named, but that of mutexes has one event for each thread."""
    events = number_in(output, rf"total number of events: +{NUMBER}\n")
    if "Doing mutex" in output or (events and events.value == threads):
        return "mutex"
    if script := re.search(r"([\w-]+)\.lua\b", hint):
        return script[1]
    named = re.search(r"(?:^|[ =]|sysbench[-_.])threads(?![a-z=]|[-_ ]?\d)", hint)
    return "threads" if named or "Doing thread sub" in output else "unknown"


def _threads(output: str) -> int | None:
    """Where the options were not pasted, each thread's share of the events tells."""
    if count := number_in(output, rf"Number of threads: {NUMBER}\n"):
        return int(count.value)
    events = number_in(output, rf"total number of events: +{NUMBER}\n")
    each = number_in(output, rf"events \(avg/stddev\): +{NUMBER}/")
    return round(events.value / each.value) if events and each and each.value else None


def _database_name(output: str) -> str:
    """The script is not named, but each has its own number of queries to a transaction."""
    events = number_in(output, rf"transactions: +{NUMBER} ")
    reads, writes = (number_in(output, rf"{kind}: +{NUMBER}\n") for kind in ("read", "write"))
    if not (events and events.value and reads and writes):
        return "database test"
    each = [round(queries.value / events.value) for queries in (reads, writes)]
    return f"database test, {each[0]} read and {each[1]} write queries a transaction"


def _syncing(output: str, flags: str) -> str:
    """Blank for the default, an fsync after every 100 requests."""
    period = re.search(r"calling fsync\(\) each (\d+) requests", output)
    if "after each write operation" in output:
        calls = ""  # It is a parameter, as for fio.
    elif period:
        calls = "" if period[1] == "100" else f"fsync every {period[1]} requests"
    else:
        calls = "no periodic fsync" if "I/O mode" in output else ""
    return listed([*re.findall(r"\bd?sync\b", flags), calls])


def _file_workload(output: str, threads: int | None) -> Workload:
    size = size_in(output, rf"^Block size {SIZE}\n")
    mode = re.search(r"^Doing (random|sequential) (read|write|rewrite|r/w) ", output, re.M)
    ratio = number_in(output, rf"Read/Write ratio for combined random IO test: {NUMBER}\n")
    mix = round(100 / (1 + ratio.value)) if ratio else None
    flags = output.partition("Extra file open flags:")[2].partition("\n")[0].strip()
    writes = bool(mode and mode[2] != "read")
    return Workload(
        block_size=round(size.value) if size else None,
        pattern=("random" if mode[1] == "random" else "sequential") if mode else None,
        write_pct={"read": 0, "r/w": mix}.get(mode[2], 100) if mode else None,
        queue_depth=1 if "Using synchronous I/O mode" in output else None,
        threads=threads,
        cached=False if "direct" in flags else (flags in ("0", "(none)") or None),
        name=listed(
            [
                "rewrite" if mode and mode[2] == "rewrite" else "",
                _syncing(output, flags) if writes else "",
            ]
        ),
        parameters={"fsync": 1} if writes and "after each write operation" in output else {},
    )
