"""The words and base class that all the models share."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

Split = Literal["train", "valid", "test"]
SolarClass = Literal["very_weak", "weak", "moderate", "intense"]
StormPhase = Literal["quiet", "initial", "main", "recovery", "full"]


def spelt(pattern: str, rule: str) -> AfterValidator:
    """Text must match `pattern` whole. The error gives `rule`, in words."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text[:70]!r} must be {rule}")
        return text

    return AfterValidator(check)


Name = Annotated[str, spelt(r"\w[\w .+-]{0,63}", "at most 64 letters, digits, spaces or . + -, with no sign first")]
"""The name of a benchmark or a set. It is safe as a file name."""


class Model(BaseModel):
    """Immutable, with no unknown keys and no NaN."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Period(Model):
    """Whole UTC days, both ends included."""

    first: date
    last: date

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last < self.first:
            raise ValueError(f"last ({self.last}) is before first ({self.first})")
        return self

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"
