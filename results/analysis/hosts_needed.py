"""Capacity as the answer says it."""

from collections.abc import Mapping, Sequence

from results.analysis.capacity import CapacityRow
from results.analysis.claims import MOST_CLAIMS, Claim, joined, spoken
from results.analysis.formatting import listed, size_text


def claim_of(row: CapacityRow, place: str) -> Claim:
    return Claim(
        verdict=row.verdict or "inconclusive",
        pct=row.capacity_pct,
        performance_pct=row.capacity_pct,
        state=row.state,
        subject=joined("estimated" * (row.basis == "vsimax_estimate"), "capacity"),
        place=place,
        bound=row.capacity_bound,
    )


def clause(claims: Sequence[Claim], rows: Mapping[Claim, CapacityRow]) -> str:
    """In whole hosts where the users are known, since a percentage would not match them."""
    said = spoken(claims)
    losses = [rows[it] for it in said if it.verdict == "worse" and rows[it].extra_hosts_pct]
    if not losses:
        return ""
    lead = "so" if len(losses) == len(said) else "where it falls"
    whole = all(row.extra_hosts is not None for row in losses)
    if whole and not any(row.extra_hosts for row in losses):
        return "but the same users still fit" * (not any(row.bound for row in losses))
    extra = [
        joined(
            "at least" * bool(row.bound),
            f"{row.extra_hosts:,}" if whole else size_text(row.extra_hosts_pct or 0),
        )
        for row in losses
    ]
    noun = "host" if whole and [row.extra_hosts for row in losses] == [1] else "hosts"
    return f"{lead} the same users need {listed(extra, MOST_CLAIMS)} more {noun}"
