"""Prediction files written with h5py and xarray, as people who do not use our writer make them."""

import h5py
import numpy as np
import xarray as xr

LAT, LON, LEAD = np.linspace(87.5, -87.5, 71), np.arange(-180.0, 180, 5), np.arange(2, 25, 2)


def noisy_persistence(benchmark, sets="test"):
    """As an xarray data set. Its values are multiples of 1/8, which float16 and packed integers hold exactly."""
    windows = benchmark.windows(sets)
    tec = np.array([window.tec for window in windows])
    tec = (np.round(8 * (tec + np.random.default_rng(0).normal(0.2, 1, tec.shape))) / 8).astype("f4")
    coordinates = {"issue_time": windows.issue_times.astype("M8[ns]"), "lead": LEAD, "lat": LAT, "lon": LON}
    return xr.Dataset({"tec": (list(coordinates), tec)}, coordinates, {"benchmark": benchmark.name})


def write_h5py(path, data, *, attrs=None, storage=None, time_units="seconds since 1970-01-01", **changes):
    """With no dimension names. A change replaces a variable, or with None leaves it out."""
    variables = {name: data[name].values for name in ("tec", "lead", "lat", "lon")}
    variables |= {"issue_time": data.issue_time.values.astype("M8[s]").astype("i8")} | changes
    with h5py.File(path, "w") as file:
        file.attrs.update(data.attrs if attrs is None else attrs)
        for name, values in variables.items():
            if values is not None:
                file.create_dataset(name, data=values, **(storage or {}) if name == "tec" else {})
        if "issue_time" in file and time_units:
            file["issue_time"].attrs["units"] = time_units
    return path
