"""How much a model's error grows when it is given another sample's drivers."""

from typing import Literal

from ionoscore_schema.common import Model

SliceName = Literal["overall", "storm", "main"]
"""All frames, those of whole storms, and those of the storms' main phases."""


class Baseline(Model):
    """A slice, forecast with the true drivers."""

    frames: int
    rmse: float


class Increase(Model):
    """Of the mean per-frame RMSE, in TECU."""

    mean: float
    low: float | None
    """The 95% interval; null where the slice has too few blocks of days."""
    high: float | None
    blocks: int


class Group(Model):
    drivers: list[str]
    """Those of the group that the model takes."""
    increase: dict[SliceName, Increase]


class Importance(Model):
    """Empty slices are left out."""

    format_version: Literal[1] = 1
    model: str
    benchmark: str
    fingerprint: str
    synthetic: bool
    sets: list[str]
    samples: int
    repeats: int
    seed: int
    baseline: dict[SliceName, Baseline]
    groups: dict[str, Group]
    unused: list[str]
    """The groups of which the model takes no driver."""
