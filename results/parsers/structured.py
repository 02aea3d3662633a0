"""JSON and XML, cut out of the noise around them and held to the nesting limit."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element
from xml.etree.ElementTree import ParseError as XmlError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from results.parsers.document import Limits
from results.parsers.errors import ParseError


def json_at(text: str, start: int, limits: Limits) -> tuple[Any, int]:
    """The JSON value that begins at start, and the position after it."""
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except RecursionError:
        raise _too_deep(limits) from None
    except json.JSONDecodeError as error:
        raise ParseError(
            f"The JSON is cut short or damaged at line {error.lineno}. Save the whole output again."
        ) from None
    level = [value]
    for _ in range(limits.nesting + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value, end
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise _too_deep(limits)


def json_values(text: str, opening: re.Pattern[str], limits: Limits) -> Iterator[Any]:
    """Each value that begins where the pattern matches, other than inside an earlier one."""
    position = 0
    while start := opening.search(text, position):
        value, position = json_at(text, start.start(), limits)
        yield value


def xml_pieces(text: str, tag: str) -> Iterator[str]:
    """Each appended report, without the noise around it.

    That drops the declaration too, in which a re-saved file may misstate its encoding.
    """
    for piece in text.split(f"<{tag}>")[1:]:
        body, end, _ = piece.partition(f"</{tag}>")
        yield f"<{tag}>{body}{end}"


def xml_root(text: str, limits: Limits) -> Element:
    try:
        root: Element = fromstring(text)
    except DefusedXmlException:
        raise ParseError("XML entities are not allowed. Upload the tool's own file.") from None
    except XmlError as error:
        raise ParseError(
            f"The XML is cut short or damaged ({error}). Save the whole output again."
        ) from None
    level = [root]
    for _ in range(limits.nesting):
        level = [child for element in level for child in element]
        if not level:
            return root
    raise _too_deep(limits)


def _too_deep(limits: Limits) -> ParseError:
    return ParseError(f"The file is nested deeper than the limit of {limits.nesting} levels.")
