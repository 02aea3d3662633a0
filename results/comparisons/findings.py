"""A study's findings, and dismissing them."""

from collections.abc import Mapping

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.analysis.model import Finding
from results.analysis.study import Analysis
from results.datasets.analyses import analysis_of
from results.models import Dismissal, Study
from results.studies.activity import record
from results.studies.locks import changing


def findings_with_dismissals(
    study: Study, analysis: Analysis
) -> list[tuple[Finding, Dismissal | None]]:
    dismissals = {dismissal.key: dismissal for dismissal in study.dismissals.all()}
    return [(each, _dismissal(study, analysis, each, dismissals)) for each in analysis.findings()]


def _dismissal(
    study: Study, analysis: Analysis, finding: Finding, dismissals: Mapping[str, Dismissal]
) -> Dismissal | None:
    """One under a broad key does not say what was seen, so it covers only files that were there."""
    if finding.key in dismissals or finding.broad_key not in dismissals:
        return dismissals.get(finding.key)
    broad = dismissals[finding.broad_key]
    later = study.uploads.filter(created_at__gt=broad.at).values_list("id", flat=True)
    uploads = {analysis.dataset.runs[run].upload_id for run in finding.run_ids}
    return broad if uploads.isdisjoint(later) else None


def open_findings(study: Study, analysis: Analysis) -> list[Finding]:
    return [
        found for found, dismissal in findings_with_dismissals(study, analysis) if not dismissal
    ]


def finding_dismiss(*, study: Study, actor: User, key: str, reason: str) -> None:
    finding = next((each for each in analysis_of(study).findings() if each.key == key), None)
    if finding is None:
        raise Refusal("The data no longer gives this finding.", code="not_found", status=404)
    if not (reason := tidy(reason)):
        raise Refusal("Say why the finding does not matter here.", field="reason")
    with changing(study):
        study.dismissals.update_or_create(key=key, defaults={"reason": reason, "by": str(actor)})
        record(study, actor, "dismissed", f"the finding “{finding.title}”: {reason}")


def finding_restore(*, study: Study, actor: User, key: str) -> None:
    key = tidy(key)
    broad = [each.broad_key for each in analysis_of(study).findings() if each.key == key]
    with changing(study):
        if study.dismissals.filter(key__in=[key, *broad]).delete()[0]:
            record(study, actor, "restored", "a dismissed finding")
