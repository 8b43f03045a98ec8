"""What a forecaster is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ionoscore.errors import IonoscoreError
from ionoscore.science.drivers import Drivers
from ionoscore.science.grid import LAT, LON, MAP_SHAPE, MODEL_SHAPE, Maps
from ionoscore.science.times import INPUT_OFFSETS, LEAD_HOURS, N_LEADS, Times, show, valid_times

FORECAST_SHAPE = (N_LEADS, *MAP_SHAPE)


@dataclass(frozen=True, eq=False)
class Window:
    """One sample. In a batch, every field has one more axis in front."""

    tec: Maps
    """(12, 71, 72): the input maps, oldest first."""
    drivers: Drivers
    """(12, 17): the drivers at the input times."""
    issue_time: Any
    """The time of the last input: a `numpy.datetime64`, or an array of them in a batch."""
    target: Maps | None = None
    """(12, 71, 72): the true maps at the 12 leads; None for test samples and while forecasting."""
    seed: Any = 0
    """For a stochastic model to draw from, so that it gives the same forecast twice: the issue hour since 1970."""

    @property
    def input_times(self) -> Times:
        return np.asarray(self.issue_time)[..., None] + INPUT_OFFSETS

    @property
    def valid_times(self) -> Times:
        return valid_times(self.issue_time)


Forecaster = Callable[[Window], ArrayLike]
"""From a window to its (12, 71, 72) forecast in TECU."""


def checked_forecast(forecast: ArrayLike, issue_time: np.datetime64) -> Maps:
    """A forecaster's answer as float32, or an error that says what is wrong with it."""
    subject = f"The forecast issued at {show(issue_time)}"
    try:
        maps = np.asarray(forecast, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise IonoscoreError(f"{subject} is not an array of numbers: {error}") from None
    if maps.shape != FORECAST_SHAPE:
        remedy = " Undo the model grid with `ionoscore.from_model_grid`." if maps.shape[-2:] == MODEL_SHAPE else ""
        raise IonoscoreError(f"{subject} has the shape {maps.shape}, not {FORECAST_SHAPE}.{remedy}")
    if not np.isfinite(maps).all():
        lead, row, column = np.argwhere(~np.isfinite(maps))[0]
        place = f"lead {LEAD_HOURS[lead]} h, latitude {LAT[row]:g}, longitude {LON[column]:g}"
        raise IonoscoreError(f"{subject} holds NaN or infinity, first at {place}. Every value must be finite.")
    return maps
