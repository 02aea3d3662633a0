"""Links and cells for the pages that show analysis."""

import math
from typing import Any
from urllib.parse import quote, urlencode

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString

from frontend.base.markup import html, joined
from results.analysis.claims import Claim, clause, opening
from results.analysis.formatting import percent_text
from results.analysis.impacts import Impact
from results.analysis.model import MISSING, Finding, Row

register = template.Library()
_DEEPEST_PCT = 50
_PAIR_ROW = (
    '<tr><th scope="row"><a href="{}">{}</a><small>{}</small></th>'
    "<td>{}<small>{}</small></td>"
    '<td class="number">{}<small>{}</small></td>'
    '<td class="number">{}<small>{}</small></td>'
    '<td class="nowrap">{}<small>{}</small></td>'
    '<td class="number change {}">{}<small>{}</small></td>'
    '<td><span class="verdict {}">{}</span></td>'
    '<td class="evidence">{} {}{}</td></tr>\n'
)


@register.simple_tag(takes_context=True)
def pair_url(context: Any, row: Row) -> str:
    """The page of a row's runs. The context's `sides` names them where it is not the default."""
    return _pair_page(context, row.state) + row.key


def _pair_page(context: Any, state: str) -> str:
    query = {"candidate": state, **context.get("sides", {}), "row": ""}
    return f"{context['pair_page']}?{urlencode(query)}"


@register.simple_tag(takes_context=True)
def pair_rows(context: Any, rows: list[tuple[Row, list[Finding]]]) -> SafeString:
    """The body of a delta table."""
    pages = {state: _pair_page(context, state) for state in {row.state for row, _ in rows}}
    checks, with_state = reverse("findings", args=[context["study"].slug]), context["with_state"]
    return joined(
        _pair_row(
            row,
            pages[row.state] + row.key,
            _badges(findings, checks) + _excluded(context, row),
            with_state,
        )
        for row, findings in rows
    )


def _pair_row(row: Row, url: str, badges: SafeString, with_state: bool) -> SafeString:
    before, after = row.baseline or MISSING, row.candidate or MISSING
    subject = [row.metric.tool_name, row.target, row.workload and row.workload.label]
    condition = f"{row.state} · {row.load}" if with_state else row.load
    repeated = row.evidence == "repeated"
    return html(
        _PAIR_ROW,
        *(url, row.metric.label, " · ".join(part for part in subject if part)),
        *(row.system.name, condition),
        *(before.text, before.spread_text),
        *(after.text, after.spread_text),
        *(row.display_unit, row.direction_text),
        *(row.verdict, row.change_text, row.interval_text),
        *(row.verdict, row.verdict_text),
        f"{before.n} and {after.n} runs" if repeated else row.evidence_text,
        badges,
        joined(html("<small>{}</small>", note) for note in row.notes),
    )


def _excluded(context: Any, row: Row) -> SafeString:
    """It leads to the run, or to the list of them all."""
    left_out = context.get("left_out_runs")
    if not (runs := left_out and left_out.of_row(row)):
        return SafeString()
    url = reverse("run", args=runs[:1])
    if len(runs) > 1:
        url = reverse("findings", args=[context["study"].slug]) + "#excluded"
    return html('<a class="badge" href="{}">{} excluded</a> ', url, len(runs))


def _badges(findings: list[Finding], checks_page: str) -> SafeString:
    return joined(
        html(
            '<a class="badge{}" href="{}#{}" title="{}">{}</a> ',
            " warning" * (finding.severity == "warning"),
            checks_page,
            quote(finding.key),
            finding.message,
            finding.title,
        )
        for finding in findings
    )


@register.simple_tag(takes_context=True)
def change_cell(context: Any, row: Row | None, classes: str = "") -> SafeString:
    if row is None or row.verdict == "unpaired":
        return html('<td class="number muted {}">–</td>', classes)
    return html(
        '<td class="number change {} {}"><a href="{}" title="{}">{}</a><small>{}</small>{}</td>',
        row.verdict,
        classes,
        pair_url(context, row),
        " ".join(row.notes) or row.evidence_text,
        row.percent_text,
        row.verdict_text,
        _excluded(context, row),
    )


@register.simple_tag(takes_context=True)
def heat_cell(
    context: Any, summary: Impact | None, baseline: str, attribute: str | None = None
) -> SafeString:
    """Of one system, or of those with the attribute."""
    if summary is None:
        return SafeString('<td class="blank">not tested</td>')
    query = {
        **({"system": summary.system.key} if summary.system else {"attribute": attribute or ""}),
        "baseline": baseline,
        "candidate": summary.state,
        "load": summary.load,
        "category": summary.category,
        "kind": summary.kind,
    }
    lead, shown = summary.lead, summary.claims[:3]
    # An average is not called unchanged above a part of it that lost.
    mixed = not lead.is_loss and any(claim.is_loss for claim in shown)
    depth = math.sqrt(min(abs(lead.badness[-1]) / _DEEPEST_PCT, 1))
    details = [f"Metrics: {summary.pairs}.", lead.interval_text, *summary.notes]
    if not summary.is_average:
        average = f"Average of all: {percent_text(summary.change_pct)}."
        details = [f"{opening(clause(summary.claims))}.", average * (summary.pairs > 1)]
    return html(
        '<td class="{}" style="--depth:{}"><a href="{}?{}" title="{}">{}</a></td>',
        summary.verdict,
        round(depth, 2),
        context["compare_page"],
        urlencode(query),
        " ".join(details),
        SafeString("".join(_heat_figure(claim, claim is lead, mixed) for claim in shown)),
    )


def _heat_figure(claim: Claim, is_lead: bool, mixed: bool) -> SafeString:
    """The first has the cell's verdict beside what it is a figure of."""
    verdict = ("on average" if mixed else claim.verdict_text) * is_lead
    label = ": ".join(filter(None, [claim.label, verdict])) or "Average"
    if is_lead:
        return html("{}<span>{}</span>", claim.text, label)
    return html('<span class="beside">{} <b>{}</b></span>', label, claim.text)


@register.simple_tag(takes_context=True)
def pair_heat_cell(context: Any, row: Row | None) -> SafeString:
    if row is None:
        return SafeString('<td class="blank">not tested</td>')
    return html(
        '<td class="{}" style="--depth:{}"><a href="{}" title="{}">{}<span>{}</span></a></td>',
        row.verdict,
        round(math.sqrt(min(abs(row.performance_pct or 0) / _DEEPEST_PCT, 1)), 2),
        pair_url(context, row),
        row.interval_text or row.evidence_text,
        row.percent_text,
        row.verdict_text,
    )


@register.simple_tag
def options(choices: list[tuple[str, str]], chosen: str | None) -> SafeString:
    """Not a loop in the template, which is too slow for a fleet's systems."""
    return joined(
        html('<option value="{}"{}>{}</option>', value, " selected" * (value == chosen), label)
        for value, label in choices
    )


@register.filter(name="zip")
def zipped(first: Any, second: Any) -> Any:
    return zip(first, second, strict=True)


def page_links(slug: str) -> dict[str, str]:
    """For the context of a page that uses these tags: reversed once, not once per cell."""
    return {f"{name}_page": reverse(name, args=[slug]) for name in ("pair", "compare", "systems")}
