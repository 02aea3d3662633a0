from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from benchsite import schema
from benchsite.backup.stored_files import stored_files, strays


class Command(BaseCommand):
    help = "Hash every stored file again, and report those that are missing or have changed."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--remove-strays", action="store_true", help="delete old files that belong to no row"
        )

    def handle(self, *args: Any, remove_strays: bool, **options: Any) -> None:
        files = list(stored_files(schema.models_after(schema.of_portal())))
        faults = [fault for file in files if (fault := file.check())] + _database_faults()
        left_over = strays(files)
        if remove_strays and left_over and (faults or not files):
            faults.append("No stray was removed: this database may not belong to these files.")
        for path in left_over:
            if remove_strays and not faults:
                path.unlink()
                self.stdout.write(f"Removed {path}")
            else:
                self.stdout.write(f"Stray, which --remove-strays deletes: {path}")
        if faults:
            raise CommandError("\n".join(["Damage found; a backup may hold good copies.", *faults]))
        self.stdout.write(f"All {len(files):,} stored files are intact.")


def _database_faults() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA integrity_check")
        return [f"database: {line}" for (line,) in cursor.fetchall() if line != "ok"]
