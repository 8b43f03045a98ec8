"""`submissions/FOLDER/record.json`: an entry's scores, which only trusted code writes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ionoscore_schema.common import Model, Name, Period, SolarClass, StormPhase


class Figures(Model):
    """The means that a leaderboard row shows. A published row has only those that its source gives."""

    rmse: float | None = None
    r2: float | None = None
    ssim: float | None = None
    pooled_rmse: float | None = None
    pooled_r2: float | None = None
    skill: float | None = None
    bias: float | None = None
    lead: dict[int, float] = Field(default_factory=dict)
    """RMSE, here and below."""
    solar: dict[SolarClass, float] = Field(default_factory=dict)
    storm_phase: dict[StormPhase, float] = Field(default_factory=dict)


class DaySums(Model):
    """One value for each day of `periods`, over the frames of the samples whose last target is on that day."""

    periods: list[Period] = Field(min_length=1)
    frames: list[Annotated[int, Field(gt=0, lt=10_000)]]
    rmse: list[float]
    persistence_rmse: list[float]

    @model_validator(mode="after")
    def _has_every_day(self) -> Self:
        days = sum((period.last - period.first).days + 1 for period in self.periods)
        if {len(self.frames), len(self.rmse), len(self.persistence_rmse)} != {days}:
            raise ValueError(f"needs frames and sums for each of its {days} days")
        return self


class SetRecord(Model):
    samples: int
    validation: bool
    target_days: list[Period]
    """The days that hold a target, which a ranked model was not fitted to."""
    figures: Figures
    long_lead_ratio: float
    """RMSE at the longest leads over that of persistence."""
    days: DaySums

    @model_validator(mode="after")
    def _can_be_ranked(self) -> Self:
        if self.figures.rmse is None:
            raise ValueError("needs an RMSE")
        return self


class Record(Model):
    format_version: Literal[1] = 1
    scorer_version: str
    benchmark: Name
    fingerprint: Name
    synthetic: bool
    source: str | None = None
    """The SHA-256 of the file, or the image, that was scored; null for a reference."""
    fitted_on: list[Period]
    """The periods of training and tuning that the prediction file itself named."""
    sets: dict[Name, SetRecord]
    """Every set that the forecasts cover, but `valid`."""
