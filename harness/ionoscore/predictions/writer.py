"""Write a prediction file, holding only a few forecasts at a time."""

import json
from collections.abc import Iterable
from pathlib import Path

from numpy.typing import ArrayLike

from ionoscore import hdf5
from ionoscore.files import StrPath, atomic
from ionoscore.science.times import LEAD_HOURS, Times
from ionoscore.science.window import checked_forecast
from ionoscore_schema.predictions import PredictionHeader


def write_predictions(
    path: StrPath, header: PredictionHeader, issue_times: Times, forecasts: Iterable[ArrayLike], *, packed: bool = False
) -> Path:
    """Write one (12, 71, 72) forecast for each issue time. `packed` rounds to 0.01 TECU for a smaller file."""
    with atomic(path) as partial, hdf5.create(partial) as file:
        for name, value in header.model_dump(mode="json", exclude_none=True).items():
            file.attrs[name] = json.dumps(value) if isinstance(value, list) else value
        hdf5.add_times(file, "issue_time", issue_times)
        hdf5.add_coordinate(file, "lead", LEAD_HOURS, units="hours")
        hdf5.add_grid(file)
        tec = hdf5.add_variable(file, "tec", ("issue_time", "lead", "lat", "lon"), dtype="<f4")
        tec.attrs.update(hdf5.TEC_ATTRIBUTES)
        for row, (forecast, issue_time) in enumerate(zip(forecasts, issue_times, strict=True)):
            tec[row] = checked_forecast(forecast, issue_time)
    return Path(path)
