"""An inventory table into attributes. It is small, so it is read at once and not kept."""

import io
from typing import IO

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.labels.attributes import Applied, attributes_set
from results.models import Study
from results.parsers.document import Document, Limits
from results.parsers.errors import ParseError
from results.parsers.inventory import read_inventory

_MOST_BYTES = 5 * 2**20
_LIMITS = Limits(values=200_000, unpacked_bytes=20 * _MOST_BYTES)


def inventory_apply(*, study: Study, actor: User, file: IO[bytes]) -> tuple[Applied, list[str]]:
    """All of it or nothing. Also returns warnings."""
    file.seek(0)
    data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        message = "An inventory may be 5 MB at most. Leave out some columns, or send it in parts."
        raise Refusal(message, code="too_large", status=413, field="file")
    try:
        listing = read_inventory(Document("", lambda: io.BytesIO(data), limits=_LIMITS))
    except ParseError as error:
        raise Refusal(str(error), field="file") from None
    return attributes_set(study=study, actor=actor, values=listing.values), listing.warnings
