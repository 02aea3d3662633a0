"""Drafting, publishing and deleting a study's reports."""

from django.db import transaction
from django.db.models import QuerySet

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.datasets.analyses import analysis_of
from results.models import SavedReport, Study
from results.reports import worker
from results.reports.asking import Asked, checked
from results.reports.choices import choices_of
from results.reports.forms import FORMS, render_forms
from results.reports.ingredients import fingerprint_of, ingredients, is_large
from results.studies.activity import record

Status = SavedReport.Status


def report_draft(
    *, study: Study, actor: User, form: str, asked: Asked | None = None
) -> bytes | SavedReport:
    """The file of a small study at once. Of a large one, the row that has it or will have it."""
    if not is_large(study, form):
        return render_forms(*ingredients(study, asked), [form]).files[form]
    fingerprint = fingerprint_of(study)
    asked = _checked(study, asked)
    drafts = study.saved_reports.filter(draft_form=form, asked=asked).exclude(status=Status.FAILED)
    # One that has not started will take the study as it is by then.
    earlier = (drafts.filter(fingerprint=fingerprint) | drafts.filter(status=Status.QUEUED)).first()
    return earlier or worker.enqueue(_new(study, actor, fingerprint, asked, draft_form=form))


def report_publish(*, study: Study, actor: User, asked: Asked | None = None) -> SavedReport:
    """Freeze the report as it is now, in every form."""
    if not study.runs.filter(excluded=False).exists():
        raise Refusal(
            "There are no results to publish yet. Upload some first.", code="empty", status=409
        )
    saved = _new(study, actor, fingerprint_of(study), _checked(study, asked))
    if any(is_large(study, form) for form in FORMS):
        worker.enqueue(saved)
    else:
        rendered = render_forms(*ingredients(study, asked), list(FORMS))
        with worker.stored(rendered) as outcome:
            for name, value in outcome.items():
                setattr(saved, name, value)
            saved.save()
    record(study, actor, "published", f"the report “{saved}”")
    return saved


def _checked(study: Study, asked: Asked | None) -> dict[str, str]:
    """With nothing asked, a large study need not be analysed while the request waits."""
    return checked(analysis_of(study), asked) if asked else {}


def _new(
    study: Study, actor: User, fingerprint: str, asked: Asked, draft_form: str = ""
) -> SavedReport:
    return SavedReport(
        study=study,
        draft_form=draft_form,
        fingerprint=fingerprint,
        asked=asked,
        title=choices_of(study).title or study.name,
        author=str(actor),
    )


@transaction.atomic
def report_delete(*, saved: SavedReport, actor: User) -> None:
    """Its share links go with it."""
    record(saved.study, actor, "deleted", f"the report “{saved}” of {saved.created_at:%Y-%m-%d}")
    worker.discard(saved)


def published_reports(study: Study) -> QuerySet[SavedReport]:
    return study.saved_reports.filter(draft_form="")
