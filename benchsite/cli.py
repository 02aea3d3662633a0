"""The `benchsite` program: Django's commands, plus those that need no database."""

import atexit
import gc
import os
import sys
import traceback

COULD_NOT_RUN = 2  # Python's own exit code would be 1, which a pipeline reads as a regression.
_OWN_APPS = ("benchsite", "results", "runners")


def main() -> None:
    # Or Python spends a fifth of a short command on freeing modules just before it ends.
    atexit.register(gc.freeze)
    arguments = sys.argv[1:]
    if arguments[:1] == ["parse"]:
        from results.parsers.command import main as parse

        sys.exit(parse(arguments[1:]))

    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(_help())
        return
    try:
        execute_from_command_line(["benchsite", *arguments])
    except DatabaseError:
        print(_database_trouble() or traceback.format_exc(), file=sys.stderr)
        sys.exit(COULD_NOT_RUN)


def _help() -> str:
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    helps = {"parse": "Read files without a portal, and print one JSON line for each."} | {
        name: load_command_class(app, name).help
        for name, app in get_commands().items()
        if app.startswith(_OWN_APPS)
    }
    lines = "\n".join(f"  {name:14}{text}" for name, text in sorted(helps.items()))
    return (
        f"usage: benchsite COMMAND [--help]\n\n{lines}\n\n"
        "Django's own commands work too; `benchsite help --commands` lists them."
    )


def _database_trouble() -> str:
    from django.core.management import CommandError

    from benchsite import schema

    try:
        schema.require_current()
    except CommandError as error:
        return str(error)
    return ""


if __name__ == "__main__":
    main()
