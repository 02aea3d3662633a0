"""The sections that back page one: checks, changes, set-up, method and sources."""

from collections import Counter
from collections.abc import Iterator

from results.analysis.dataset import Run
from results.analysis.facts import HARDWARE, fact_words
from results.analysis.formatting import NOTHING, capitalised, listed, size_text
from results.analysis.model import Row
from results.analysis.tails import TAIL_THRESHOLD
from results.reports.brief import SECTIONS
from results.reports.building.evidence import Evidence, distinct, left_off, value_of
from results.reports.model import (
    VERDICT,
    Block,
    Column,
    Entry,
    Item,
    Line,
    Listing,
    Section,
    Table,
)
from results.reports.text import joined, one_line, short_name, short_text

QUESTION_ROOM = 330  # On page one. The set-up gives a longer question whole.
_EVENTS = (
    "Each system is set against its own earlier level, and noise is what it shows from state to "
    "state. An event reaches the threshold, stands out after allowing for every group, category "
    "and state searched, and is given once, for the one set of systems that explains it."
)
_DESCRIBING = (*HARDWARE, "os")


def _first(lines: list[Line], most: int | None, noun: str) -> tuple[tuple[Line, ...], str]:
    shown = tuple(lines[:most])
    return shown, left_off(len(shown), len(lines), noun, "first")


def _line(*texts: str) -> Line:
    return Line(tuple(Entry(one_line(text)) for text in texts))


def checks_section(evidence: Evidence) -> Section | None:
    items = tuple(
        Item(each.title, f"{each.message} {each.remedy}", number=evidence.number_of(each))
        for each in evidence.findings
    )
    if not items:
        return None
    lead = "What the checks found and nobody has dismissed."
    if any(item.number for item in items):
        lead += " A small number beside a figure points to the warning that concerns it."
    return Section("checks", "Data checks", lead, (Listing("", items),))


def changes_section(evidence: Evidence) -> Section | None:
    rows = evidence.analysis.largest_changes(tuple((None, s) for s in evidence.states))
    if not rows:
        return None
    places = [evidence.place(row.state, row.load, row.system) for row in rows]
    columns = (
        Column("Result"),
        *[Column("Where")] * any(places),
        Column("Before", "number"),
        Column("After", "number"),
        Column("Unit", "short"),
        Column("Change", "percent"),
        VERDICT,
    )
    lines = tuple(
        Line.of(
            Entry(short_name(_result_name(evidence, row), 110)),
            *[Entry(place)] * any(places),
            value_of(row.baseline),
            value_of(row.candidate),
            Entry(short_name(row.display_unit, 16)),
            evidence.change(row),
            Entry(row.verdict_text, verdict=row.verdict),
        )
        for row, place in zip(rows, places, strict=True)
    )
    lead = "The single results that moved most, either way, without those that are inconclusive."
    return Section("changes", SECTIONS["changes"], lead, (Table("", columns, lines),))


def _result_name(evidence: Evidence, row: Row) -> str:
    tools = {metric.tool for metric in evidence.data.metrics.values()}
    return row.title + f" ({row.metric.tool_name})" * (len(tools) > 1)


def setup_section(evidence: Evidence, most: int | None) -> Section | None:
    if not evidence.data.runs:
        return None
    brief, data = evidence.brief, evidence.data
    tools = {metric.tool: metric.tool_name for metric in data.metrics.values()}
    used = distinct(
        joined(tools.get(run.tool, run.tool), run.generation, by=" ") for run in data.runs.values()
    )
    items = [
        Item("Question", one_line(brief.question)),
        Item("Baseline", data.baseline or ""),
        Item("Compared with it", listed(evidence.states, 24)),
        Item("Loads", listed(evidence.loads, 24)),
        Item("Tools", listed(used, 24)),
        Item("Figures from", one_line(brief.credit)),
    ]
    blocks: list[Block] = [
        Listing("", tuple(item for item in items if item.detail)),
        _differences(evidence, most),
        _systems(evidence, most),
    ]
    if brief.excluded_runs:
        lines = [_line(run, reason or NOTHING) for run, reason in brief.excluded_runs]
        columns = (Column("Run"), Column("Reason"))
        blocks.append(Table("Excluded runs", columns, *_first(lines, most, "run")))
    return Section("setup", SECTIONS["setup"], "", tuple(blocks))


def _differences(evidence: Evidence, most: int | None) -> Block:
    lines = [
        Line(
            tuple(
                Entry(short_text(text, 240))
                for text in (each.label, each.baseline, each.candidate, each.systems_text)
            ),
            state * (len(evidence.states) > 1),
        )
        for state in evidence.states
        for each in evidence.analysis.fact_differences(None, state)
    ]
    if not lines:
        data = evidence.data
        note = "No recorded fact, such as a mitigation or a version, differs between the states."
        if not any(data.system_facts.values()) and not any(run.facts for run in data.runs.values()):
            note = "Not known: the files record no facts, such as mitigations or versions."
        return Listing("What changed", (), note)
    columns = (Column("Fact"), Column("Before"), Column("After"), Column("Systems"))
    return Table("What changed", columns, *_first(lines, most, "difference"))


def _systems(evidence: Evidence, most: int | None) -> Table:
    data = evidence.data
    counts = Counter(run.system for run in data.runs.values())
    facts: dict[object, dict[str, str]] = {}
    recorded = [(run.system, run.facts) for run in data.runs.values() if run.state == data.baseline]
    recorded += [(key[0], it) for key, it in data.system_facts.items() if key[1] == data.baseline]
    for system, known in recorded:
        facts.setdefault(system, {}).update({n: known[n] for n in _DESCRIBING if known.get(n)})
    names = [name for name in _DESCRIBING if any(name in known for known in facts.values())]
    lines = [
        Line.of(
            Entry(system.name),
            *(Entry(short_text(facts.get(system, {}).get(n, NOTHING), 80)) for n in names),
            Entry(f"{counts[system]:,}", counts[system]),
        )
        for system in data.systems
    ]
    columns = (
        Column("System"),
        *(Column(capitalised(fact_words(name))) for name in names),
        Column("Runs", "number"),
    )
    return Table("Systems", columns, *_first(lines, most, "system"))


def method_section(evidence: Evidence) -> Section:
    items = tuple(Item(*each) for each in _method(size_text(evidence.data.threshold_pct)))
    if evidence.history:
        items = (Item("Events", _EVENTS), *items)
    return Section("method", SECTIONS["method"], "", (Listing("", items),))


def _method(threshold: str) -> Iterator[tuple[str, str]]:
    yield (
        "Pairs",
        "Each result is compared with the same metric on the same system under the same load in "
        "the baseline. Its value is the geometric mean of its runs.",
    )
    yield (
        "Verdicts",
        f"A change is worse or better from {threshold}, and with repeated runs only if its 95 % "
        "interval excludes zero. It is inconclusive where noise or rounding could explain it. "
        "Single runs have no interval, so their verdicts rest on size alone.",
    )
    yield (
        "Intervals",
        "Welch's test on the logarithms; from seven runs a side, with 20 % trimmed at each end.",
    )
    yield (
        "Averages",
        "The geometric mean of the main metrics' ratios, turned so that below zero is worse: a "
        "task that takes twice as long counts as −50 %. Loads, synthetic and application tests, "
        "and speed and capacity are never averaged together. Where results clearly part, both "
        "sides are given in place of their average.",
    )
    yield (
        "Tails and single runs",
        "The 99th percentile of latency, or the nearest recorded, counts from a rise of "
        f"{TAIL_THRESHOLD:g} %. Runs that are far worse than the rest are named, not trimmed away.",
    )


def sources_section(evidence: Evidence, most: int | None) -> Section | None:
    by_file: dict[tuple[str, str], list[Run]] = {}
    for run in evidence.data.runs.values():
        if not run.parts:
            by_file.setdefault((one_line(run.filename), run.sha256), []).append(run)
    if not by_file:
        return None
    lines = [
        Line.of(
            Entry(short_name(name, 120) if most else name),
            Entry(f"{len(runs):,}", len(runs)),
            Entry(sha256),
        )
        for (name, sha256), runs in sorted(by_file.items())
    ]
    columns = (Column("File"), Column("Runs", "number"), Column("SHA-256", "code"))
    lead = "Benchsite keeps each file as it arrived. The checksum proves a copy to be the same."
    table = Table("", columns, *_first(lines, most, "file"))
    images = _screenshots(evidence, most)
    return Section("sources", SECTIONS["sources"], lead, (table, *images))


def _screenshots(evidence: Evidence, most: int | None) -> Iterator[Table]:
    """Those of the states and systems that the report shows."""
    states = {"", *evidence.data.states}
    machines = {run.machine or run.system for run in evidence.data.runs.values()}
    systems = {("", "")} | {(each.host, guest) for each in machines for guest in ("", each.guest)}
    lines = [
        Line.of(
            Entry(short_name(one_line(image.text), 120) if most else one_line(image.text)),
            Entry(short_name(joined(image.host, image.guest, by=" / ") or "Any")),
            Entry(short_name(image.state or "Any")),
            Entry(image.sha256),
        )
        for image in evidence.brief.screenshots
        if image.state in states and (image.host, image.guest) in systems
    ]
    columns = (Column("Shows"), Column("System"), Column("State"), Column("SHA-256", "code"))
    if lines:
        yield Table("Screenshots", columns, *_first(lines, most, "screenshot"))
