"""Markdown with tables, as ticket systems show it. A chart becomes the table of its figures."""

import re
from collections.abc import Iterable, Iterator

from results.reports.model import (
    VERDICT,
    Block,
    Chart,
    Entry,
    Item,
    Listing,
    Report,
    Table,
)
from results.reports.text import joined

_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")


def render(report: Report) -> bytes:
    return ("\n\n".join(filter(None, _paragraphs(report))) + "\n").encode()


def _text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|#&~$]|^[-+=](?=\D|$)", r"\\\g<0>", " ".join(text.split()))
    return _NUMBERED.sub(r"\1\\\2", escaped)


def _paragraphs(report: Report) -> Iterator[str]:
    yield f"# {_text(report.title)}"
    yield _text(joined(report.dateline, report.scope, by=" · "))
    yield report.question and f"**Question.** {_text(report.question)}"
    yield f"## {_text(report.headline)}"
    yield _text(" ".join(report.answer))
    yield _items(report.figures)
    if report.recommendation:
        yield "## Recommendation"
        yield from map(_text, report.recommendation.splitlines())
    for part in filter(None, (report.impact, *report.panels, *report.trends)):
        yield from _block(part, "##")
    yield f"## {report.trust.title}"
    yield _text(joined(report.basis, report.trust.note, by=" "))
    yield _items(report.trust.items)
    yield report.credit and f"Figures from {_text(report.credit)}"
    for section in report.sections:
        yield f"## {_text(section.title)}"
        yield _text(section.lead)
        for block in section.blocks:
            if not isinstance(block, Chart):  # The section's table has the same figures.
                yield from _block(block, "###")


def _block(block: Block, level: str) -> Iterator[str]:
    yield block.title and f"{level} {_text(block.title)}"
    if isinstance(block, Listing):
        yield _items(block.items)
    else:
        yield "\n".join(_table(block if isinstance(block, Table) else block.as_table()))
    yield _text(block.note)


def _items(items: Iterable[Item]) -> str:
    return "\n".join(f"- {_item(item)}" for item in items)


def _item(item: Item) -> str:
    lead = joined(item.full_label and f"**{_text(item.full_label)}**", _entry(item.figure), by=" ")
    return joined(lead, _text(item.detail), by=": ")


def _entry(entry: Entry, *, judged: bool = True) -> str:
    """The verdict goes in words, as there is no colour."""
    settled = entry.number is not None and entry.verdict in ("worse", "better")
    verdict = entry.verdict * (judged and settled)
    remark = joined(verdict, entry.note, by="; ")
    return _text(joined(entry.marked, remark and f"({remark})", by=" "))


def _table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    yield line(_text(column.full_label) for column in table.columns)
    yield line("---:" if column.numeric else "---" for column in table.columns)
    group, judged = "", VERDICT not in table.columns
    for each in table.lines:
        if each.group and each.group != group:
            yield line([f"**{_text(each.group)}**", *[""] * (len(table.columns) - 1)])
        group = each.group
        yield line(_entry(entry, judged=judged) for entry in each.entries)
