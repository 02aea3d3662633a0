from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from benchsite.accounts.models import User
from benchsite.accounts.people import reset_path


class Command(BaseCommand):
    help = "Print a one-time link with which a person sets a new password."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        person = User.objects.filter(username=name, is_active=True).first()
        if person is None:
            raise CommandError(f"No active account is called {name}.")
        self.stdout.write(settings.PUBLIC_URL + reset_path(person))
        if not settings.PUBLIC_URL:
            self.stderr.write("Put the portal's address in front of that path.", str)
