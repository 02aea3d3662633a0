from importlib import import_module

from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "results"

    def ready(self) -> None:
        import_module("results.studies.invitations")
        import_module("results.reports.share_links")
