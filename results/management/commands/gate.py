import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from results.analysis.junit import junit_xml
from results.analysis.model import AnalysisError
from results.comparisons.gate import AGAINST, gate_of
from results.models import Study

USAGE_ERROR = 2


class Command(BaseCommand):
    help = "Check a study against its budgets. Exits 0 on pass, 1 on regression, 3 if inconclusive."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        for name in ("baseline", "candidate", "host", "guest", "load"):
            parser.add_argument(f"--{name}")
        against = "previous: the newest state, or the candidate, against the level before it"
        parser.add_argument("--against", choices=AGAINST, help=against)
        parser.add_argument("--budget", type=float, help="allowed loss in percent, for this check")
        parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")

    def handle(self, *args: Any, slug: str, junit: Path | None, **options: Any) -> None:
        try:
            study = Study.objects.get(slug=slug)
            gate = gate_of(study, options)
            if junit:
                junit.write_bytes(junit_xml(gate, study.name))
        except Study.DoesNotExist:
            raise CommandError(f"There is no study '{slug}'.", returncode=USAGE_ERROR) from None
        except (AnalysisError, OSError) as error:
            raise CommandError(str(error), returncode=USAGE_ERROR) from None
        for check in gate.checks:
            self.stdout.write(f"{check.outcome:12} {check.system} {check.name}: {check.message}")
        self.stdout.write(gate.text)
        if gate.exit_code:
            sys.exit(gate.exit_code)
