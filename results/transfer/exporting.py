"""Writing a study's archive, a piece at a time."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from importlib.metadata import version
from itertools import count
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import BinaryField, FileField, Model
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from benchsite.base import rows
from benchsite.base.errors import Refusal
from benchsite.base.snapshots import snapshot
from results.analysis.study import Analysis
from results.datasets.loading import load_dataset
from results.models import Study
from results.transfer import contents, dismissals

_MOST_OPEN = 100


def download(study: Study) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, archive_name(study)) or ""
    return StreamingHttpResponse(
        export(study), content_type="application/zip", headers={"Content-Disposition": disposition}
    )


def archive_name(study: Study) -> str:
    return f"{study.slug}.benchsite.zip"


def export(study: Study) -> Iterator[bytes]:
    """A missing file is refused at once, while that can still be said."""
    missing = {name for name in _stored_files(study) if not default_storage.exists(name)}
    # Asked again, because a file that was deleted just now has lost its row too.
    if missing and (lost := missing & _stored_files(study).keys()):
        raise _lost(min(lost))
    return _Export(study).pieces()  # Unwrapped, so that closing the response ends its snapshot.


def _stored_files(study: Study) -> dict[str, str]:
    """Each name in storage, with a name that tells a person what it is."""
    found = {}
    for model in contents.carried_models():
        fields = contents.carried_fields(model)
        own = ["filename"] * any(field.name == "filename" for field in fields)
        for field in (field.name for field in fields if isinstance(field, FileField)):
            for name, *title in contents.carried_rows(model, study).values_list(field, *own):
                found[name] = title[0] if title else f"report.{field}"
    return {name: re.sub(r"[^\w.]+", "-", title)[-60:] for name, title in found.items() if name}


def _lost(name: str) -> Refusal:
    return Refusal(
        f"A stored file is missing ({name}). "
        "Restore it from a backup; `benchsite verify` lists what is lost.",
        code="file_missing",
        status=409,
    )


class _Pipe(io.RawIOBase):
    """Holds what zipfile writes until it is sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


class _Export:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.pipe = _Pipe()
        self.zip = zipfile.ZipFile(self.pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=3)
        self.checksums: dict[str, str] = {}
        self.files: dict[str, str] = {}  # From a name in storage to its member.
        self.numbers = count(1)
        self.gone: set[str] = set()

    def pieces(self) -> Iterator[bytes]:
        with self.zip:
            while not (manifest := (yield from self._attempt())):
                pass
            # Last, so that an export that broke off is never taken for a whole one.
            manifest["sha256"] = self.checksums
            self.zip.writestr(contents.MANIFEST, json.dumps(manifest, indent=1))
        yield self.pipe.drain()

    def _attempt(self) -> Generator[bytes, None, dict[str, Any] | None]:
        """Writes the tables of a moment whose files are all written or open, as those outlast a
        deletion. If there are too many to open, or one has just gone, it writes only files.
        """
        manifest = None
        with ExitStack() as stack:
            with snapshot():
                self.study = Study.objects.get(pk=self.study.pk)
                wanted = {k: v for k, v in _stored_files(self.study).items() if k not in self.files}
                for name, title in wanted.items():
                    self.files[name] = f"files/{next(self.numbers)}-{title}"
                few = wanted if len(wanted) <= _MOST_OPEN else ()
                held = {name: stack.enter_context(it) for name in few if (it := self._open(name))}
                if len(held) == len(wanted):
                    manifest = self._manifest()
                    for model in contents.carried_models():
                        yield from self._table(model)
            for name in filter(self.files.__contains__, wanted):
                if file := held.get(name) or self._open(name):
                    with file:
                        yield from self._add(self.files[name], file.chunks())
        return manifest

    def _open(self, name: str) -> File[bytes] | None:
        try:
            return default_storage.open(name)
        except FileNotFoundError:
            if name in self.gone:  # Its row is still there at a later moment.
                raise _lost(name) from None
            self.gone.add(name)
            del self.files[name]
            return None

    def _manifest(self) -> dict[str, Any]:
        dismissed = []
        if self.study.dismissals.exists():
            dismissed = dismissals.describe(self.study, Analysis(load_dataset(self.study)))
        return {
            "format": contents.FORMAT,
            "version": contents.VERSION,
            "release": version("benchsite"),
            "exported_at": timezone.now().isoformat(),
            "tables": {
                contents.label_of(model): [field.name for field in contents.carried_fields(model)]
                for model in contents.carried_models()
            },
            "dismissed_findings": dismissed,
        }

    def _add(self, member: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        with self.zip.open(member, "w", force_zip64=True) as target:
            for chunk in chunks:
                digest.update(chunk)
                target.write(chunk)
                if piece := self.pipe.drain():
                    yield piece
        self.checksums[member] = digest.hexdigest()

    def _table(self, model: type[Model]) -> Iterator[bytes]:
        fields, label = contents.carried_fields(model), contents.label_of(model)
        carried = contents.carried_rows(model, self.study)
        cells = rows.read(carried, [field.name for field in fields])
        if any(isinstance(field, BinaryField | FileField) for field in fields):
            cells = (list(map(self._without_bytes, fields, row)) for row in cells)
        yield from self._add(contents.table_member(label), rows.lines(cells))
        if blobs := [field.name for field in fields if isinstance(field, BinaryField)]:
            parts = (blob or b"" for row in rows.read(carried, blobs) for blob in row)
            yield from self._add(contents.blob_member(label), parts)

    def _without_bytes(self, field: Any, value: Any) -> Any:
        if isinstance(field, BinaryField) and value is not None:
            return len(value)
        return self.files[value] if isinstance(field, FileField) and value else value
