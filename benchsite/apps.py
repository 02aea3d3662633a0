from importlib import import_module

from django.apps import AppConfig


class BenchsiteConfig(AppConfig):
    name = "benchsite"

    def ready(self) -> None:
        # Not in __init__.py, which would make `benchsite parse` load Celery.
        import_module("benchsite.celery")
