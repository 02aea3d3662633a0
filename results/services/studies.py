import secrets
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import slugify

from benchsite.accounts.models import User
from benchsite.errors import Refusal
from benchsite.queries import Compiled, insert
from results.models import Activity, Membership, Role, State, Study
from results.names import key_of, storable, tidy

MOST_TAGS = 20
MOST_TAG_LENGTH = 40
_DELETED = "This study has been deleted."
_EXISTS = Compiled(lambda pk: Study.objects.filter(pk=pk).order_by().values("pk"))


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """The transaction for any write that analysis could see.

    It shuts out both `admitting` and `adding`, which may run beside each other.
    """
    with transaction.atomic():
        _lock_inbox(study)
        _revise(study)
        yield


@contextmanager
def admitting(study: Study) -> Iterator[None]:
    """The transaction for queuing a file. It may go on to `changing`."""
    with transaction.atomic():
        _lock_inbox(study)
        if not _EXISTS.rows(study.pk):
            raise Http404(_DELETED)
        yield


@contextmanager
def adding(study: Study) -> Iterator[None]:
    """The transaction for a file's first results. It may not remove or rename a label."""
    with transaction.atomic():
        _revise(study)
        yield


def locked(study: Study) -> Study:
    """As it is now, and kept from other writers until the transaction ends."""
    _lock_inbox(study)
    return get_object_or_404(Study.objects.select_for_update(no_key=True), pk=study.pk)


def _lock_inbox(study: Study) -> None:
    """Always before the study's row, or two writers could deadlock. SQLite has one writer."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [study.pk])


def _revise(study: Study) -> None:
    """Replacing the revision both locks the study's row and outdates its caches."""
    study.revision, study.changed_at = uuid.uuid4(), timezone.now()
    found = Study.objects.filter(pk=study.pk).update(
        revision=study.revision, changed_at=study.changed_at
    )
    if not found:
        raise Http404(_DELETED)


def record(study: Study, actor: User | None, verb: str, text: str) -> None:
    name = str(actor) if actor else "Benchsite"
    insert(Activity(study=study, actor=name, verb=verb, text=storable(text)))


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


def study_update(*, study: Study, actor: User, **fields: Any) -> Study:
    with changing(study):
        for name, value in fields.items():
            setattr(study, name, tidy(value) if name == "name" else value)
        study.tags = tidy_tags(study.tags)
        study.full_clean()
        study.save(update_fields=list(fields))
        record(study, actor, "changed", "the study's settings")
    return study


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
        study.chosen_baseline = state
        study.save(update_fields=["chosen_baseline"])
        record(study, actor, "chose", f"{state} as the baseline")
