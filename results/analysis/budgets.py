"""What the gate allows."""

import math
from dataclasses import dataclass

from results.analysis.formatting import CATEGORY_WORDS, listed, value_text
from results.analysis.model import AnalysisError, Filter


@dataclass(frozen=True, slots=True)
class Budget:
    """The loss that is allowed: on a named metric, on a category, or on all the rest.

    A metric can also be held to values, in its own unit.
    """

    limit_pct: float | None = None
    category: str | None = None
    metric: str | None = None  # Its key.
    at_least: float | None = None
    at_most: float | None = None

    def __post_init__(self) -> None:
        ends = [end for end in (self.at_least, self.at_most) if end is not None]
        if self.limit_pct is None and not ends:
            raise AnalysisError("Give the allowed loss in percent, or a value to keep to.")
        if self.limit_pct is not None and not 0 <= self.limit_pct < math.inf:
            raise AnalysisError("A budget is the loss that is allowed, in percent: 0 or more.")
        if ends and not self.metric:
            raise AnalysisError("“At least” and “at most” are values of one metric. Name it.")
        if not all(map(math.isfinite, ends)):
            raise AnalysisError("“At least” and “at most” must be finite numbers.")
        if ends != sorted(ends):
            raise AnalysisError("“At least” is above “at most”, so no value could pass.")
        if self.category is not None and self.category not in CATEGORY_WORDS:
            known = ", ".join(CATEGORY_WORDS)
            raise AnalysisError(f"There is no category “{self.category}”. Choose one of: {known}.")

    @property
    def scope(self) -> str:
        return self.metric or self.category or "the study"

    @property
    def covers(self) -> Filter:
        return Filter(category=self.category, metric=self.metric)

    @property
    def is_absolute(self) -> bool:
        return (self.at_least, self.at_most) != (None, None)

    def text(self, unit: str = "") -> str:
        """As in "5 %", or "at least 40,000 IOPS"."""
        loss = [] if self.limit_pct is None else [f"{self.limit_pct:g} %"]
        return listed([*loss, *filter(None, [self.values_text(unit)])])

    def values_text(self, unit: str) -> str:
        ends = (("at least", self.at_least), ("at most", self.at_most))
        return listed([f"{word} {value_text(end, unit)}" for word, end in ends if end is not None])

    def admits(self, value: float) -> bool:
        too_low = self.at_least is not None and value < self.at_least
        too_high = self.at_most is not None and value > self.at_most
        ends = (end for end in (self.at_least, self.at_most) if end is not None)
        return not (too_low or too_high) or any(math.isclose(value, end) for end in ends)
