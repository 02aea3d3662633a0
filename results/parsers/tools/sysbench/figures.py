"""Numbers and sizes in sysbench's output."""

import re

from results.parsers.printed import Printed, printed
from results.parsers.units import multiple

NUMBER = r"(\d{1,20}(?:\.\d{1,9})?)"
SIZE = rf"{NUMBER} ?([KMGT]?)i?[Bb]?"


def number_in(output: str, pattern: str, scale: float = 1) -> Printed | None:
    """The number in a line that starts with the pattern. The pattern must end past the number."""
    match = re.search(f"^{pattern}", output, re.M)
    return printed(match[1], scale) if match else None


def size_in(output: str, pattern: str) -> Printed | None:
    """0.4 writes Kb, Mb and Gb, and means binary multiples of bytes."""
    match = re.search(pattern, output, re.M)
    return printed(match[1], multiple(match[2], 1024)) if match else None
