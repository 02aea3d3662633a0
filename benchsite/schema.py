"""Which release's tables the database has."""

from collections.abc import Iterable

from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

Migration = tuple[str, str]


def upgrade() -> None:
    applied()
    call_command("migrate", interactive=False, verbosity=0)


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


def of_portal() -> list[Migration]:
    """As `applied`, for what must not mistake a mistyped folder for an empty portal."""
    if migrations := applied():
        return migrations
    raise CommandError(
        "There is no portal here. Check BENCHSITE_DATA_DIR and DATABASE_URL, "
        "or make one with `benchsite prepare`."
    )


def require_current() -> None:
    if MigrationLoader(None).graph.nodes.keys() - of_portal():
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
