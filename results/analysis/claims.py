"""Changes as they are said, and several joined: "falls 9.0 % with “A” and 50.0 % with “B”"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from results.analysis.formatting import (
    VERDICT_WORDS,
    capitalised,
    interval_text,
    listed,
    percent_text,
    size_text,
    times_text,
)
from results.analysis.labels import ASPECTS
from results.analysis.model import Bound, Interval, Row, Summary, Verdict
from results.analysis.statistics import VERDICTS

MOST_CLAIMS = 5
SPEED, THE_REST = "speed", "the rest"
_PLURAL = re.compile(r"[a-z]{2}[^siup\W]s$")  # "Logons", but not "IOPS" or "Process".
Source = Literal["average", "side", "result", "tail", "runs", "failures"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A figure with its verdict: of an average, or of a part that the average would hide."""

    verdict: Verdict
    pct: float | None  # As it is said: below zero falls.
    performance_pct: float | None  # Below zero is worse.
    state: str
    source: Source = "average"
    subject: str = SPEED
    plural: bool = False
    where: str = ""  # Which part it is: "up to queue depth 16", "in 2 of 10 runs".
    place: str = ""  # Which average it belongs to: "under I/O load", "with “Post”".
    bound: Bound | None = None
    interval_pct: Interval | None = None
    values: str = ""  # "2.0 to 20.2 ms", where that says more than a percentage.
    aside: str = ""  # Follows it in brackets.
    hedge: str = ""  # "up to", for the worst of several.
    suspected: bool = False  # A large loss that more runs must confirm.
    by_system: bool = False  # A side that is some of the systems, and not some of the tests.
    uneven: bool = False  # An average with a clear loss in it, or of parts that disagree.

    @property
    def is_loss(self) -> bool:
        return self.verdict == "worse" or self.suspected

    @property
    def is_plural(self) -> bool:
        return self.plural or bool(_PLURAL.search(self.subject))

    @property
    def badness(self) -> tuple[int, bool, float]:
        """Sorts the worst first."""
        unmeasured = -100.0 if self.is_loss else 0.0
        size = unmeasured if self.performance_pct is None else self.performance_pct
        return VERDICTS.index(self.verdict), not self.is_loss, size

    @property
    def label(self) -> str:
        """As in "Writes", "Up to queue depth 16". Blank for a plain average."""
        return opening(joined(self.subject * (self.subject not in ASPECTS), self.where))

    @property
    def text(self) -> str:
        if self.source == "failures":
            return "failed"
        if self.pct is None:
            return self.values or VERDICT_WORDS[self.verdict]
        return percent_text(self.pct, self.bound)

    @property
    def verdict_text(self) -> str:
        return VERDICT_WORDS[self.verdict]

    @property
    def interval_text(self) -> str:
        return interval_text(self.interval_pct)

    def doubted(self) -> "Claim":
        """A loss as one that more runs must confirm."""
        is_worse = self.verdict == "worse"
        return replace(self, verdict="inconclusive", suspected=True) if is_worse else self

    def words(self, near_loss: bool = False) -> tuple[str, str]:
        """The verb and the figure. Near a loss, nothing is said to be unchanged."""
        s, be = ("", "are") if self.is_plural else ("s", "is")
        if self.uneven and self.verdict != "worse":
            return f"average{s}", self.text
        if self.verdict in ("unchanged", "inconclusive") and not self.suspected:
            level = f"hold{s}" if near_loss else f"{be} unchanged"
            verb = level if self.verdict == "unchanged" else f"show{s} no clear change"
            return verb, f"({self.text})" if round(self.pct or 0, 1) or self.values else ""
        if self.source == "failures":
            return f"fail{s}", ""
        if self.pct is None:
            return (f"change{s}", f"from {self.values}") if self.values else (be, self.verdict)
        verb = "fall" if self.pct < 0 else "rise"
        times = times_text(1 + self.pct / 100) * (self.source == "tail")
        size = joined(self.hedge, "at least" * bool(self.bound), times or size_text(self.pct))
        if self.values:
            size = f"from {self.values} ({times or self.text})"
        # Bad runs are a fact, even where their cause is open.
        return f"may {verb}" if self.suspected and self.source != "runs" else verb + s, size


def of_summary(summary: Summary) -> Claim:
    subject = summary.measure or summary.aspect
    return Claim(
        verdict=summary.verdict,
        pct=summary.change_pct,
        performance_pct=summary.performance_pct,
        interval_pct=summary.change_interval_pct,
        state=summary.state,
        subject=subject,
    )


def of_row(row: Row, *, with_values: bool = False) -> Claim:
    claim = Claim(
        verdict=row.verdict,
        pct=row.change_pct,
        performance_pct=row.performance_pct,
        interval_pct=row.interval_pct,
        bound=row.bound,
        state=row.state,
        source="result",
        subject=row.metric.label,
    )
    if row.baseline and row.candidate and (with_values or row.change_pct is None):
        values = joined(f"{row.baseline.text} to {row.candidate.text}", row.display_unit)
        return replace(claim, values=values)
    return claim


def quoted(name: str) -> str:
    return f"“{name}”"


def joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def opening(text: str) -> str:
    """With a capital, unless it starts with a name such as p99."""
    return text if text[1:2].isdigit() else capitalised(text)


def worst(claims: Iterable[Claim]) -> Claim:
    return min(claims, key=lambda claim: claim.badness)


def spoken(claims: Sequence[Claim]) -> list[Claim]:
    """The claims that a clause spells out: all of a few, or the worst three of many."""
    if len(claims) <= MOST_CLAIMS:
        return list(claims)
    return sorted(claims, key=lambda claim: claim.badness)[:3]


def clause(claims: Sequence[Claim], noun: str = "results", *, near_loss: bool = False) -> str:
    """`noun` is what the claims range over, in the plural; it counts those not spelled out."""
    said, parts, previous = spoken(claims), [], ("", "")
    near_loss = near_loss or any(claim.is_loss for claim in claims)
    for claim in said:
        verb, figure = claim.words(near_loss)
        lead = joined(claim.subject, verb) if claim.subject != previous[0] else verb
        lead *= (claim.subject, verb) != previous or not figure
        aside = f"({claim.aside})" * bool(claim.aside)
        parts.append(joined(lead, figure, claim.where, claim.place, aside))
        previous = claim.subject, verb
    text = listed(parts, most=MOST_CLAIMS)
    if len(said) == 2 and said[0].is_loss != said[1].is_loss:
        new_subject = said[0].subject != said[1].subject
        text = (", while " if new_subject and said[0].is_loss else ", but ").join(parts)
    rest = Counter(claim.verdict for claim in claims if claim not in said)
    if not rest:
        return text
    words = VERDICT_WORDS | ({"unchanged": "level"} if near_loss else {})
    tallies = [f"{rest[verdict]} {words[verdict]}" for verdict in VERDICTS if rest[verdict]]
    return f"{text} (the other {noun}: {', '.join(tallies)})"
