"""What a stored file turns out to be: results, perhaps by a saved mapping, or an archive."""

from dataclasses import dataclass
from typing import Any

from results.parsers.document import Document
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.reading import Reading, read
from results.uploads.files.archives import ArchiveLimits, entries, is_archive
from results.uploads.files.saved_mappings import saved_mapping_for


@dataclass(frozen=True, slots=True)
class SavedMappingReading(Reading):
    mapping: dict[str, Any]


def read_or_list(document: Document, limits: ArchiveLimits) -> Reading | list[str]:
    """A file's results, or an archive's paths."""
    if is_archive(document):
        # The limits refuse here, before anything is unpacked.
        if paths := [member.path for member in entries(document, limits)]:
            return paths
        raise ParseError("The archive holds no files. Pack the folder with the logs again.")
    try:
        return read(document)
    except NeedsInput as error:
        if error.question.code != "mapping":
            raise
        saved = saved_mapping_for(document)
        if not saved:
            raise
    reading = read(mapped(document, saved))
    return SavedMappingReading(reading.parser, reading.parsed, saved)


def mapped(document: Document, mapping: dict[str, Any]) -> Document:
    answers = {**document.answers, "mapping": mapping}
    return Document(document.name, document.open, answers, document.limits)
