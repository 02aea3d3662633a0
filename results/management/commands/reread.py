import time
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from results.datasets.unread import PENDING
from results.models import Study, Upload
from results.uploads.correcting.rereading import last_rereading, uploads_reread
from results.uploads.status import files_of
from results.uploads.worker.outdated import outdated
from results.uploads.worker.pipeline import process, sweep


class Command(BaseCommand):
    help = "Read stored files again with today's parsers, and say what changed."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="STUDY", help="By default, all open ones.")
        parser.add_argument(
            "--outdated",
            action="store_true",
            help="Only failed files and those that an earlier parser version read.",
        )

    def handle(self, *args: Any, slugs: list[str], **options: Any) -> None:
        studies = Study.objects.filter(**{"slug__in": slugs} if slugs else {"archived_at": None})
        if unknown := set(slugs) - {study.slug for study in studies}:
            raise CommandError(f"There is no study {min(unknown)}. Give the name in its address.")
        for study in studies:
            uploads = outdated(study) if options["outdated"] else files_of(study)
            if uploads_reread(study=study, actor=None, uploads=uploads):
                self.work_through(study)
                self.summarise(study)
            else:
                self.stdout.write(f"{study.slug}: nothing to read again.")

    def work_through(self, study: Study) -> None:
        """Beside a running portal's workers, or without any."""
        left = study.uploads.filter(status__in=PENDING, changes__isnull=False)
        while ids := list(left.order_by("id").values_list("pk", flat=True)):
            for pk in ids:
                process(pk)
            if left.exists():
                time.sleep(0.2)
                sweep()

    def summarise(self, study: Study) -> None:
        done = last_rereading(study)
        self.stdout.write(
            f"{study.slug}: {done.total} read again; {done.same} the same, "
            f"{len(done.different)} different, {done.unread} still not read."
        )
        for upload in done.different:
            self.describe(upload, upload.changes or {})

    def describe(self, upload: Upload, changes: dict[str, Any]) -> None:
        if "error" in changes:
            self.stdout.write(f"  {upload}: keeps its earlier values. {changes['error']}")
            return
        counts = ", ".join(f"{changes[word]} {word}" for word in ("changed", "added", "removed"))
        self.stdout.write(f"  {upload}: {counts}")
        for one in changes["examples"]:
            self.stdout.write("    {metric}: {before} -> {after} {unit}".format(**one))
