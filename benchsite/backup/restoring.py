"""Restoring into an empty portal, of this release or a later one."""

import json
import zlib
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from benchsite import schema
from benchsite.backup import FILES, FORMAT, MANIFEST, SECRET_KEY, rows_member
from benchsite.base import rows
from benchsite.base.errors import Refusal
from benchsite.secret_key import keep_secret_key

# Django fills these by itself, so they do not show that anyone has used the portal.
_AUTOMATIC = ("auth.permission", "contenttypes.contenttype", "sessions.session", "sites.site")


def restore_backup(source: IO[bytes]) -> dict[str, Any]:
    """Returns the backup's manifest. After a failure the portal is still empty."""
    try:
        with ZipFile(source) as archive:
            manifest = _manifest(archive)
            migrations = schema.known(map(tuple, manifest["migrations"]), "The backup")
            _require_empty()
            _migrate_to(migrations)
            _fill(archive, manifest["tables"], migrations)
    except (BadZipFile, EOFError, zlib.error, SuspiciousFileOperation) as error:
        raise Refusal(
            f"The backup is damaged or incomplete ({error}). Nothing was restored. "
            "Copy it again, or use an earlier one."
        ) from None
    schema.upgrade()
    return manifest


def _manifest(archive: ZipFile) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        is_readable = manifest["format"] <= FORMAT
    except (KeyError, TypeError, ValueError):
        raise Refusal("That ZIP file was not written by `benchsite backup`.") from None
    if not is_readable:
        raise Refusal(f"The backup needs Benchsite {manifest.get('release')} or later.")
    return manifest


def _require_empty() -> None:
    for model in schema.models_after(schema.applied()):
        if model._meta.label_lower not in _AUTOMATIC and model._base_manager.exists():
            raise Refusal(
                "This portal already holds data, which a restore never overwrites. "
                "Point BENCHSITE_DATA_DIR, and DATABASE_URL in team mode, at empty ones."
            )


def _migrate_to(migrations: list[schema.Migration]) -> None:
    if not set(schema.applied()) <= set(migrations):
        executor = MigrationExecutor(connection)
        executor.migrate([(app, None) for app in sorted(executor.loader.migrated_apps)])
    if not schema.applied():
        schema.create(migrations)
        return
    executor = MigrationExecutor(connection)
    graph, done = executor.loader.graph, executor.loader.applied_migrations
    steps = dict.fromkeys(step for key in migrations for step in graph.forwards_plan(key))
    plan = [(graph.nodes[step], False) for step in steps if step not in done]
    executor.migrate(migrations, plan)


def _fill(archive: ZipFile, tables: dict[str, Any], migrations: list[schema.Migration]) -> None:
    names = [name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)]
    added = []
    try:
        with transaction.atomic():
            _load_tables(archive, tables, migrations)
            for name in names:
                if default_storage.exists(name):
                    default_storage.delete(name)
                else:
                    added.append(name)
                _load_file(archive, name)
            if SECRET_KEY in archive.namelist():
                keep_secret_key(settings.DATA_DIR, archive.read(SECRET_KEY).decode())
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _load_tables(
    archive: ZipFile, tables: dict[str, Any], migrations: list[schema.Migration]
) -> None:
    """In any order, because foreign keys are checked only at the commit."""
    models = {model._meta.label_lower: model for model in schema.models_after(migrations)}
    with connection.cursor() as cursor:
        for label, table in tables.items():
            model = models[label]
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            with archive.open(rows_member(label)) as lines:
                try:
                    rows.insert(model, table["columns"], map(json.loads, lines))
                except ValueError as error:
                    raise BadZipFile(f"{label} cannot be read") from error
            if model._base_manager.count() != table["rows"]:
                raise BadZipFile(f"rows of {label} are missing")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _load_file(archive: ZipFile, name: str) -> None:
    with archive.open(FILES + name) as member:
        content = File(member)
        content.size = archive.getinfo(FILES + name).file_size
        default_storage.save(name, content)
