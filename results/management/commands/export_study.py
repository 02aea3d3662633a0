from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from benchsite.base.errors import Refusal
from results.models import Study
from results.transfer.exporting import archive_name, export


class Command(BaseCommand):
    help = "Write a study, with its original files, as an archive that import_study reads."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="as in the study's address")
        parser.add_argument("file", nargs="?", help="by default SLUG.benchsite.zip")

    def handle(self, *args: Any, slug: str, file: str | None, **options: Any) -> None:
        study = Study.objects.filter(slug=slug).first()
        if study is None:
            raise CommandError(
                f"No study has the slug {slug}. It follows /studies/ in its address."
            )
        path = Path(file or archive_name(study))
        try:
            with path.open("xb") as target:
                try:
                    target.writelines(export(study))
                    target.flush()
                except BaseException:
                    target.close()
                    path.unlink()
                    raise
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
        self.stdout.write(str(path))
