"""The paired differences between two prediction files."""

from typing import Literal

from ionoscore_schema.common import Model, SolarClass, StormPhase


class Difference(Model):
    first: float
    """The first file's mean."""
    second: float
    difference: float
    """First minus second."""
    low: float | None
    """The 95% interval of the difference; null where the blocks of days are too few."""
    high: float | None
    distinct: bool | None
    """Whether the interval leaves out zero."""
    blocks: int


class Comparison(Model):
    """Slices compare RMSE. Their intervals are not corrected for being many."""

    format_version: Literal[1] = 1
    benchmark: str
    fingerprint: str
    synthetic: bool
    set: str
    samples: int
    first: str
    """The first file's model."""
    second: str
    rmse: Difference
    r2: Difference
    ssim: Difference
    lead: dict[int, Difference]
    solar: dict[SolarClass, Difference]
    storm_phase: dict[StormPhase, Difference]
    warnings: list[str]
