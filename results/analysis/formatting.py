"""Numbers and verdicts as people read them. Every page and report takes its text from here."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MINUS = "−"
NOTHING = "–"
LARGE_RATIO = 2.0  # From here on, "4.29 times" is easier to grasp than "+329 %".

VERDICT_WORDS = {
    "worse": "worse",
    "changed": "changed",
    "inconclusive": "inconclusive",
    "unchanged": "unchanged",
    "better": "better",
    "not_comparable": "not comparable",
    "unpaired": "unpaired",
}
EVIDENCE_WORDS = {"repeated": "repeated runs", "single_run": "single run"}
STATUS_WORDS = {
    "not_tested": "not tested",
    "failed": "failed",
    "doubted": "in doubt",
    "missing": NOTHING,
}
DIRECTION_WORDS = {
    "higher": "higher is better",
    "lower": "lower is better",
    "neutral": "no direction",
}
CATEGORY_WORDS = {
    "cpu": "CPU",
    "memory": "memory",
    "storage": "storage",
    "network": "network",
    "database": "database",
    "capacity": "capacity",
    "experience": "user experience",
    "utilization": "utilization",
    "other": "other",
}
_BOUND_SIGNS = {"at_least": "≥ ", "at_most": "≤ "}
_BYTES = ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B"))
_PREFIXED = {
    "s": ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    "B": _BYTES,
    "B/s": tuple((factor, f"{unit}/s") for factor, unit in _BYTES),
}


@dataclass(frozen=True, slots=True)
class Scale:
    """How values that are read side by side are shown."""

    factor: float
    unit: str
    decimals: int

    def text(self, value: float, *, lower_bound: bool = False) -> str:
        scaled = value / self.factor
        if not math.isfinite(scaled):
            return NOTHING
        text = f"{scaled:,.{self.decimals}f}"
        if abs(scaled) >= 1e15 or (scaled and not round(scaled, self.decimals)):
            text = f"{scaled:.3g}"
        return (">" if lower_bound else "") + text.replace("-", MINUS)


def scale_for(values: Iterable[float | None], unit: str) -> Scale:
    """One prefix and one number of decimals, giving the smallest value four digits at most."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if not sizes:
        return Scale(1.0, unit, 0)
    # A value far below the others would drag them all to a tiny prefix.
    smallest = max(min(sizes), max(sizes) / 1e4)
    prefixes = _PREFIXED.get(unit, ((1.0, unit),))
    factor, shown = next((each for each in prefixes if smallest >= each[0]), prefixes[-1])
    most = min(max(3 - math.floor(math.log10(smallest) - math.log10(factor)), 0), 9)
    decimals = max(len(f"{size / factor:.{most}f}".partition(".")[2].rstrip("0")) for size in sizes)
    return Scale(factor, shown, decimals)


def value_text(value: float, unit: str, *, lower_bound: bool = False) -> str:
    """A value on its own, with its unit: "1.97 s"."""
    scale = scale_for([value], unit)
    return f"{scale.text(value, lower_bound=lower_bound)} {scale.unit}".rstrip()


def size_text(pct: float) -> str:
    """A percentage without its sign: "16.7 %", "329 %"."""
    size = abs(pct) * (1 + 1e-12)  # So that 27.35, stored as 27.3499..., rounds up as on paper.
    if 99.95 <= size < 100 - 1e-9:  # "100 %" would say that nothing is left.
        return f"{min(size, 99.99):.2f} %"
    if size >= 1e15:
        return f"{size:.3g} %"
    return f"{size:,.{0 if round(size, 1) >= 100 else 1}f} %"


def percent_text(pct: float | None, bound: str | None = None) -> str:
    """A signed percentage: "+329 %", "≥ +12.0 %"."""
    if pct is None or not math.isfinite(pct):
        return NOTHING
    size = size_text(pct)
    sign = "" if size == "0.0 %" else "+" if pct > 0 else MINUS
    return f"{_BOUND_SIGNS.get(bound or '', '')}{sign}{size}"


def times_text(ratio: float | None) -> str:
    """As in "4.29 times" for a large increase, and otherwise blank."""
    if ratio is None or ratio < LARGE_RATIO:
        return ""
    return f"{ratio:,.{2 if ratio < 10 else 1 if ratio < 100 else 0}f} times"


def change_text(pct: float | None, ratio: float | None, bound: str | None = None) -> str:
    """As in "+329 % (4.29 times)"."""
    times = times_text(ratio)
    return percent_text(pct, bound) + (f" ({times})" if times else "")


def interval_text(interval: tuple[float, float] | None) -> str:
    """As in "+8.0 to +12.1 %", or blank."""
    if interval is None:
        return ""
    low, high = interval
    return f"{percent_text(low).removesuffix(' %')} to {percent_text(high)}"


def amount_text(
    amount: float | None, bound: str | None = None, between: tuple[float, float] | None = None
) -> str:
    """Hosts or money in whole units: "1,200", "≥ 3", "12 (11 to 14)"."""
    if amount is None:
        return NOTHING
    text = f"{_BOUND_SIGNS.get(bound or '', '')}{round(amount):,}".replace("-", MINUS)
    return f"{text} ({span})" if (span := range_text(between)) else text


def range_text(between: tuple[float, float] | None) -> str:
    """As in "11 to 14", or blank."""
    if not between or between[0] == between[1]:
        return ""
    return f"{round(between[0]):,} to {round(between[1]):,}".replace("-", MINUS)


def block_size_text(size: int) -> str:
    units = (("M", 2**20), ("k", 2**10), (" B", 1))
    return next(f"{size // factor}{unit}" for unit, factor in units if size % factor == 0)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c and 7 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def under(load: str) -> str:
    """As in "when idle", "under I/O load"."""
    return "when idle" if load.casefold() == "idle" else f"under {load}"
