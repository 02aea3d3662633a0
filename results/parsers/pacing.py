"""Words for the settings that hold a storage test back. They go in its workload's name."""

SYNCHRONOUS_WRITES = "synchronous writes"

_RATE_UNITS = (("MiB", 2**20), ("MB", 10**6), ("KiB", 2**10), ("kB", 10**3), ("B", 1))


def iops_limit(per_second: int) -> str:
    return f"limited to {per_second} IOPS" if per_second else ""


def bandwidth_limit(bytes_per_second: int) -> str:
    unit, size = next(one for one in _RATE_UNITS if bytes_per_second % one[1] == 0)
    return f"limited to {bytes_per_second // size} {unit}/s" if bytes_per_second else ""


def pause(microseconds: int, operations: int) -> str:
    if not microseconds:
        return ""
    return f"{microseconds / 1000:.10g} ms pause {every(operations, 'I/O')}"


def every(count: int, noun: str) -> str:
    return f"after each {noun}" if count <= 1 else f"every {count} {noun}s"
