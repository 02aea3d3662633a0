"""Creating a study, and changing its settings."""

import secrets
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, tidy
from results.models import Membership, Role, State, Study
from results.studies import baseline
from results.studies.activity import record
from results.studies.locks import changing

MOST_TAGS = 20
MOST_TAG_LENGTH = 40


@transaction.atomic
def study_create(*, actor: User | None, name: str, **fields: Any) -> Study:
    study = Study(name=tidy(name), **fields)
    study.tags = tidy_tags(study.tags)
    study.full_clean(exclude=["slug"])
    study.slug = base = slugify(study.name)[:60].strip("-_") or "study"
    while True:
        try:
            with transaction.atomic():
                study.save()
            break
        except IntegrityError:
            if not Study.objects.filter(slug=study.slug).exists():
                raise
            study.slug = f"{base}-{secrets.token_hex(2)}"
    if actor:
        Membership.objects.create(study=study, user=actor, role=Role.OWNER)
    record(study, actor, "created", "the study")
    return study


def study_update(*, study: Study, actor: User, **fields: Any) -> None:
    with changing(study):
        for name, value in fields.items():
            setattr(study, name, tidy(value) if name == "name" else value)
        study.tags = tidy_tags(study.tags)
        study.full_clean()
        study.save(update_fields=list(fields))
        record(study, actor, "changed", "the study's settings")


def tidy_tags(given: list[str]) -> list[str]:
    """Commas part tags, and the first spelling of each is kept."""
    tags: dict[str, str] = {}
    for tag in filter(None, map(tidy, ",".join(given).split(","))):
        tags.setdefault(key_of(tag), tag)
    if len(tags) > MOST_TAGS or any(len(tag) > MOST_TAG_LENGTH for tag in tags.values()):
        raise Refusal(
            f"Give at most {MOST_TAGS} tags, of {MOST_TAG_LENGTH} characters each, between commas.",
            field="tags",
        )
    return list(tags.values())


def baseline_choose(*, study: Study, actor: User, state: State) -> None:
    if state.study_id != study.pk:
        raise Refusal("That state belongs to another study.", field="baseline")
    with changing(study):
        measured = baseline.measured_states().filter(study=study)
        has_files = study.uploads.filter(state=state).exists()
        if len(measured) > 1 and state not in measured and not has_files:
            raise Refusal(f"{state} has no results. Upload them first.", field="baseline")
        baseline.store(study, state, certain=True)
        record(study, actor, "chose", f"{state} as the baseline")
