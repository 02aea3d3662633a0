"""A finding's key is made from row ids, which an import changes, so it travels by its runs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from results.analysis.study import Analysis
from results.comparisons.findings import findings_with_dismissals
from results.models import Study

# The finding's code, its runs, and its place among findings that share both.
Identity = tuple[str, tuple[int, ...], int]


def describe(study: Study, analysis: Analysis) -> list[dict[str, Any]]:
    stored = {it.key: by.key for it, by in findings_with_dismissals(study, analysis) if by}
    return [
        {"key": stored[key], "code": code, "runs": runs, "place": place}
        for (code, runs, place), key in _identities(analysis)
        if key in stored
    ]


def rekey(
    study: Study, analysis: Analysis, described: list[dict[str, Any]], run_ids: Mapping[int, int]
) -> None:
    keys = dict(_identities(analysis))
    for each in described:
        runs = tuple(sorted(run_ids[run] for run in each["runs"]))
        if key := keys.get((each["code"], runs, each["place"])):
            study.dismissals.filter(key=each["key"]).update(key=key)


def _identities(analysis: Analysis) -> Iterator[tuple[Identity, str]]:
    seen: Counter[tuple[str, tuple[int, ...]]] = Counter()
    for finding in sorted(analysis.findings(), key=lambda each: each.message):
        shared = (finding.code, finding.run_ids)
        yield (*shared, seen[shared]), finding.key
        seen[shared] += 1
