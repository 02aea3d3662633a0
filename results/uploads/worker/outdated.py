"""The files that today's parsers may read differently."""

from django.db.models import Q, QuerySet

from results.datasets.unread import PENDING
from results.models import Study, Upload
from results.parsers import registry
from results.uploads.status import files_of


def outdated(study: Study) -> QuerySet[Upload]:
    """Files that no parser could read, and those read by an earlier version of theirs."""
    stale = Q(status=Upload.Status.FAILED) | Q(question__code="mapping")
    parsers = registry.parsers().values()
    for version in {parser.version for parser in parsers}:
        ids = [parser.id for parser in parsers if parser.version == version]
        stale |= Q(parser__in=ids, parser_version__lt=version)
    return files_of(study).filter(stale)


def untried(study: Study) -> QuerySet[Upload]:
    """The outdated files that today's parsers have not seen, and may read differently."""
    return outdated(study).filter(refused_by__lt=registry.edition()).exclude(status__in=PENDING)
