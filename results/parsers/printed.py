"""A number together with the precision that it was printed in."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

NUMBER = r"(\d{1,20}(?:\.\d{1,9})?)"  # For a pattern that finds one in a report.


class Printed(NamedTuple):
    value: float
    resolution: float


def printed(text: str, scale: float = 1) -> Printed:
    """Read a plain number such as "1.97" or "6e-05", and multiply it by scale."""
    try:
        number = Decimal(text)
        exponent = number.as_tuple().exponent
        if isinstance(exponent, int):
            factor = Decimal(str(scale))
            return Printed(float(number * factor), float(factor.scaleb(exponent)))
    except (InvalidOperation, ArithmeticError):
        pass
    raise ValueError(f"{text!r} is not a number")


def number_or_none(text: str, scale: float = 1) -> Printed | None:
    """For a cell that may hold anything. Only a plain number without a sign is one."""
    plain = re.fullmatch(r"\d{1,20}(?:\.\d{1,25})?(?:e[-+]?\d\d?)?", text.strip(), re.ASCII)
    return printed(plain[0], scale) if plain else None


def number_in(text: str, pattern: str, scale: float = 1) -> Printed | None:
    """The number in a line that starts with the pattern. The pattern must end past the number."""
    match = re.search(f"^{pattern}", text, re.M)
    return printed(match[1], scale) if match else None


def added(numbers: Iterable[Printed]) -> Printed:
    parts = list(numbers)
    return Printed(sum(part.value for part in parts), sum(part.resolution for part in parts))


def per_second(amount: Printed, seconds: Printed) -> Printed:
    """A rate, which is as coarse as its amount and its duration together."""
    rate = amount.value / seconds.value
    return Printed(rate, (amount.resolution + rate * seconds.resolution) / seconds.value)
