"""What a job was asked to do, as far as the report says."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from results.parsers.model import Pattern, Workload
from results.parsers.parameters import Parameters, together

SizeRange = tuple[int, int]
_T = TypeVar("_T")

DIRECTIONS = ("read", "write", "trim")
# These finish each I/O before they start the next, whatever iodepth says.
SYNCHRONOUS_ENGINES = frozenset({"sync", "psync", "pvsync", "pvsync2", "mmap", "splice"})
_DIRECTIONS = {
    "read": ("read",),
    "write": ("write",),
    "trim": ("trim",),
    "rw": ("read", "write"),
    "readwrite": ("read", "write"),
    "trimwrite": ("write", "trim"),
}
_FEWEST_FOR_A_MIX = 4000  # I/Os. With fewer, a 50 % mix can look like 45 or 55.


@dataclass(frozen=True, slots=True)
class Settings:
    """None means that the report does not say."""

    directions: tuple[str, ...] | None = None
    pattern: Pattern | None = None
    sizes: SizeRange | None = None
    write_pct: int | None = None
    depth: int | None = None
    engine: str | None = None
    cached: bool | None = None
    path: str | None = None
    directory: str | None = None
    parameters: Parameters = field(default_factory=dict)
    listed: bool = False  # Whether the parameters are from a list of all the job's options.
    pacing: str = ""  # The options that hold the job back, as they were written.

    @property
    def depth_is_capped(self) -> bool:
        return self.engine in SYNCHRONOUS_ENGINES and (self.depth or 1) > 1

    def workload(self, threads: int | None, seen: Collection[str], job_name: str) -> Workload:
        directions = self.directions or tuple(seen)
        if set(directions) == {"read", "write"} and len(seen) == 1:
            directions = tuple(seen)
        shares: dict[tuple[str, ...], int] = {("read",): 0, ("write",): 100}
        notes = []
        if "trim" in directions:
            notes.append(" and ".join(sorted(directions)))
        if self.sizes and self.sizes[0] != self.sizes[1]:
            smallest, largest = (Workload(block_size=size).label for size in self.sizes)
            notes.append(f"{smallest} to {largest} blocks")
        return Workload(
            block_size=self.sizes[0] if self.sizes and self.sizes[0] == self.sizes[1] else None,
            pattern=self.pattern,
            write_pct=shares.get(directions, self.write_pct),
            queue_depth=1 if self.engine in SYNCHRONOUS_ENGINES else self.depth,
            threads=threads,
            cached=self.cached,
            name=", ".join(notes) if self.sizes and self.pattern else job_name,
            parameters=self.parameters,
            options_of="fio" * self.listed,
        ).having(ioengine=self.engine)


def evident_write_share(reads: float, writes: float, copies: int) -> int | None:
    """The rwmix setting, where enough I/Os were counted for every repetition to show the same.

    `copies` is how many workers drew the same random numbers.
    """
    count = (reads + writes) / copies
    if count < _FEWEST_FOR_A_MIX:
        return None
    share = 100 * writes / (reads + writes)
    noise = 4 * math.sqrt(share * (100 - share) / count)
    round_share = 5 * round(share / 5)
    if 0 < round_share < 100 and abs(share - round_share) <= max(noise, 0.5):
        return round_share
    return round(share) if noise < 0.7 and 0 < round(share) < 100 else None


def shared(several: Sequence[Settings]) -> Settings:
    """What all of them agree on, and all their parameters."""
    agreed: dict[str, Any] = {}
    for setting in fields(Settings):
        values = [getattr(one, setting.name) for one in several]
        if values and all(value == values[0] for value in values):
            agreed[setting.name] = values[0]
    if several and "parameters" not in agreed:
        agreed["parameters"] = together([one.parameters for one in several])
    return Settings(**agreed)


def access(rw: str) -> tuple[tuple[str, ...] | None, Pattern | None]:
    """The directions and pattern of an `rw` value such as randrw or write:4k."""
    mode = rw.partition(":")[0].lower()
    directions = _DIRECTIONS.get(mode.removeprefix("rand"))
    if directions is None:
        return None, None
    return directions, "random" if mode.startswith("rand") else "sequential"


def for_direction(values: Sequence[_T], direction: str) -> _T:
    """fio lists an option's values for read, write and trim; the last one repeats."""
    return values[min(DIRECTIONS.index(direction), len(values) - 1)]


def size_range(
    per_direction: Sequence[SizeRange | None], directions: Iterable[str] | None
) -> SizeRange | None:
    """The span of the sizes in use."""
    if not per_direction or not directions:
        return None
    used = [for_direction(per_direction, direction) for direction in directions]
    sizes = [size for span in used if span for size in span]
    return (min(sizes), max(sizes)) if all(used) and min(sizes) > 0 else None
