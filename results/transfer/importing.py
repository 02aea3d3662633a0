"""A new study from an archive: all of it, or nothing."""

from typing import IO

import numpy as np
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, transaction
from django.db.models import Count, F, Sum
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.base.names import tidy
from results.analysis.model import AnalysisError
from results.analysis.study import Analysis
from results.comparisons.capacity import capacity_inputs
from results.datasets.loading import load_dataset
from results.models import Measurement, Run, Series, Study, Upload
from results.studies.activity import record
from results.studies.edits import study_create
from results.studies.ownership import references, remove_files, rows_of
from results.transfer import contents, dismissals, version_1
from results.transfer.archive import Archive, damaged, over_limit
from results.transfer.tables import Loader

_NONSENSE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def study_import(*, actor: User, file: IO[bytes], name: str = "") -> Study:
    """The study is private and the actor owns it. Its values are taken over, not read again."""
    loader = Loader(_upgraded(Archive(file)))
    with transaction.atomic():
        try:
            return _create(loader, actor, name)
        except BaseException as error:
            remove_files(loader.stored)
            if isinstance(error, IntegrityError | DataError | OverflowError):
                raise damaged("its rows repeat or contradict each other") from None
            raise


def _upgraded(archive: Archive) -> Archive:
    try:
        for step in version_1.STEPS if archive.version == 1 else ():
            step(archive)
    except _NONSENSE:
        raise damaged("its rows are not as Benchsite 0.1.0 wrote them") from None
    return archive


def _create(loader: Loader, actor: User, name: str) -> Study:
    fields = loader.study_row()
    old_id, created_at, old_name = fields.pop("id"), fields.pop("created_at"), fields.pop("name")
    try:
        study = study_create(actor=actor, name=tidy(name) or old_name, **fields)
    except ValidationError as error:
        raise damaged(" ".join(error.messages).rstrip(".")) from None
    study.activities.all().delete()  # The archive says who created it.
    Study.objects.filter(pk=study.pk).update(created_at=created_at)
    loader.load(study, old_id)
    study.refresh_from_db()
    _check_limits(study)
    _check_consistency(study)
    try:
        capacity_inputs(study)
        analysis = Analysis(load_dataset(study))
        dismissals.rekey(study, analysis, loader.archive.dismissed, loader.ids[Run])
    except (AnalysisError, *_NONSENSE):
        raise damaged("its results cannot be analysed") from None
    # The sweep hands out what was still being read.
    pending = study.uploads.filter(status__in=(Upload.Status.QUEUED, Upload.Status.PARSING))
    pending.update(status=Upload.Status.QUEUED, due_at=timezone.now())
    record(study, actor, "imported", "the study. What is dated earlier comes from its archive.")
    return study


def _check_limits(study: Study) -> None:
    values = rows_of(Measurement, study).order_by().values("run__upload").annotate(n=Count("pk"))
    if values.filter(n__gt=settings.MAX_VALUES).exists():
        raise over_limit("values an upload", settings.MAX_VALUES, "MAX_VALUES")
    points = rows_of(Series, study).order_by().values("run__upload").annotate(n=Sum("points"))
    if points.filter(n__gt=settings.MAX_SERIES_POINTS).exists():
        raise over_limit("points an upload", settings.MAX_SERIES_POINTS, "MAX_SERIES_POINTS")


def _check_consistency(study: Study) -> None:
    """What the services keep true and the database does not."""
    for model in contents.carried_models():
        rows = rows_of(model, study)
        if {"host", "guest"} <= {field.name for field in references(model)}:
            strays = rows.filter(guest__isnull=False, host__isnull=False)
            if strays.exclude(guest__host=F("host")).exists():
                raise damaged(
                    f"{contents.label_of(model)} has a guest on another host than its own"
                )
        only = contents.ONLY.get(contents.label_of(model))
        if only and rows.exclude(only).exists():
            raise damaged(f"{contents.label_of(model)} has a row that is not finished")
    if study.uploads.filter(archive__archive__isnull=False).exists():
        raise damaged("its uploads are packed more than one level deep")
    for series in rows_of(Series, study).iterator(10):
        if not len(series.packed_seconds) == len(series.packed_values) == 8 * series.points:
            raise damaged("a series is not as long as it says")
        if not np.isfinite(series.seconds).all():
            raise damaged("a series has a time that is not a number")
