from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.transfer.importing import study_import


class Command(BaseCommand):
    help = "Make a new study from an exported archive, and print its slug."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--owner", required=True, help="a user name")
        parser.add_argument("--name", default="", help="by default the name that it had")

    def handle(self, *args: Any, file: str, owner: str, name: str, **options: Any) -> None:
        actor = User.objects.filter(username=owner, is_active=True).first()
        if actor is None:
            raise CommandError(f"No active account is called {owner}.")
        try:
            with open(file, "rb") as source:
                self.stdout.write(study_import(actor=actor, file=source, name=name).slug)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
