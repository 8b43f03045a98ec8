"""The shape of a sample in time. All times are UTC, as `datetime64[s]`."""

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.datetime64]

HOUR = np.timedelta64(3600, "s")
DAY = 24 * HOUR
STEP_HOURS = 2
STEP = STEP_HOURS * HOUR

N_INPUTS = 12
N_LEADS = 12
LEAD_HOURS = STEP_HOURS * np.arange(1, N_LEADS + 1)
LEADS = LEAD_HOURS * HOUR
INPUT_OFFSETS = STEP * np.arange(1 - N_INPUTS, 1)
SAMPLE_OFFSETS = np.concatenate([INPUT_OFFSETS, LEADS])
"""The times of a sample's 24 maps, minus its issue time."""

SPLIT_GAP = 48 * HOUR
"""The least distance between issue times of different splits."""
DAILY_ISSUE_HOUR = 22
"""Samples issued at this hour forecast one calendar day."""


def hour_of_day(times: Times | np.datetime64) -> NDArray[np.int64]:
    return np.asarray(times, "datetime64[h]").astype(np.int64) % 24


def day_of_year(times: Times | np.datetime64) -> NDArray[np.int64]:
    days = np.asarray(times, "datetime64[D]")
    return (days - days.astype("datetime64[Y]")).astype(np.int64) + 1


def valid_times(issue_times: Times | np.datetime64) -> Times:
    """(..., 12): the time of each lead."""
    return np.asarray(issue_times, "datetime64[s]")[..., None] + LEADS


def last_target_day(issue_times: Times) -> Times:
    """The day that a sample belongs to, as `datetime64[D]`."""
    return (issue_times + LEADS[-1]).astype("datetime64[D]")


def complete_samples(map_times: Times) -> Times:
    """The issue times whose 24 maps are all among `map_times`."""
    whole = np.ones(len(map_times), bool)
    for offset in SAMPLE_OFFSETS:
        whole &= np.isin(map_times + offset, map_times)
    return map_times[whole]


def show(time: np.datetime64) -> str:
    """As messages give a time: 2023-04-24 04:00, with seconds only where there are some."""
    return str(time.astype("datetime64[s]")).replace("T", " ").removesuffix(":00")
