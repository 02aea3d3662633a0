from typing import Any

from django.core.management.base import BaseCommand

from results.demo import load_demo


class Command(BaseCommand):
    help = "Load the six demo studies."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        for study in load_demo():
            self.stdout.write(f"Loaded {study}")
