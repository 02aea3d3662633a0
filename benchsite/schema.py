"""Which release's tables the database has."""

from collections.abc import Iterable

from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

Migration = tuple[str, str]


def upgrade() -> None:
    if not applied():
        create(of_release())
    call_command("migrate", interactive=False, verbosity=0)


def create(migrations: list[Migration]) -> None:
    """Give a database without tables those that these migrations end with.

    Taking the steps is ten times slower, as Django builds every model anew for each, and leaves
    the process 45 MB larger. A test holds the two ways to the same tables and rows.
    """
    executor = MigrationExecutor(connection)
    executor.recorder.ensure_schema()
    # One transaction, or a start that was cut short would leave unrecorded tables.
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.schema_editor() as editor:
            for model in models_after(migrations):
                if not model._meta.auto_created:  # It comes with its owner's table.
                    editor.create_model(model)
        for key in migrations:
            executor.record_migration(executor.loader.graph.nodes[key])


def applied() -> list[Migration]:
    """The database's migrations. It must be reachable, and not from a later release."""
    try:
        loader = MigrationLoader(connection)
    except OperationalError as error:
        raise CommandError(
            f"The database cannot be opened. Check DATABASE_URL or the data folder. {error}"
        ) from None
    ours = [key for key in loader.applied_migrations if key[0] in loader.migrated_apps]
    return known(ours, "The database")


def of_release() -> list[Migration]:
    return list(MigrationLoader(None).graph.nodes)


def of_portal() -> list[Migration]:
    """As `applied`, for what must not mistake a mistyped folder for an empty portal."""
    if migrations := applied():
        return migrations
    raise CommandError(
        "There is no portal here. Check BENCHSITE_DATA_DIR and DATABASE_URL, "
        "or make one with `benchsite prepare`."
    )


def require_current() -> None:
    if set(of_release()) - set(of_portal()):
        raise CommandError(
            "The database is from an earlier release. Stop the portal, and start it again or run "
            "`benchsite prepare`."
        )


def known(migrations: Iterable[Migration], holder: str) -> list[Migration]:
    """Those that are steps in this release's plan. One that it has never heard of is refused."""
    loader = MigrationLoader(None)
    squashed = {key for each in loader.disk_migrations.values() for key in each.replaces}
    wanted = set(migrations)
    if unknown := sorted(wanted - squashed - loader.disk_migrations.keys()):
        raise CommandError(
            f"{holder} was written by a later release of Benchsite (it has the migration "
            f"{'.'.join(unknown[0])}). Install that release or a newer one."
        )
    return sorted(wanted & loader.graph.nodes.keys())


def models_after(migrations: list[Migration]) -> list[type[Model]]:
    """One model for each table, as these migrations left it."""
    if not migrations:
        return []
    apps = MigrationLoader(None).project_state(migrations).apps
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]
